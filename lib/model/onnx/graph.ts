// Enumerations are those of onnx.proto.
import { ModelProto } from './schema';

/** The name of a value in a graph. */
export type Value = string;

const ELEMENT = {
  float32: { id: 1, bytes: 4 },
  uint8: { id: 2, bytes: 1 },
  int8: { id: 3, bytes: 1 },
  int64: { id: 7, bytes: 8 },
  float64: { id: 11, bytes: 8 },
  bool: { id: 9, bytes: 1 },
} as const;
type ElementType = keyof typeof ELEMENT;

type Attribute = number | number[] | { float: number } | { graph: object };

/** An input or output. A dimension that varies is given as a name. */
export interface Port {
  value: Value;
  type: ElementType;
  dims: (number | string)[];
}

/** Tensors of the weights file. They are made on demand, so one layer is in memory at a time. */
export interface StoredTensors {
  offsets: number[];
  make(): ArrayBufferView[];
}

const IR_VERSION = 10;
const OPSETS = [
  { domain: '', version: 21 },
  { domain: 'com.microsoft', version: 1 },
];
const WEIGHT_ALIGNMENT = 64;
const EXTERNAL_LOCATION = 1;

/** Collects the nodes and weights of an ONNX graph, and encodes them. */
export class Graph {
  private readonly nodes: object[] = [];
  private readonly initializers: object[] = [];

  /** A subgraph shares its parent's names and weights file. */
  constructor(
    private readonly weightsFile = 'weights.bin',
    private readonly shared = {
      names: 0,
      bytes: 0,
      stored: [] as StoredTensors[],
      fed: [] as Port[],
    },
  ) {}

  get storedTensors(): readonly StoredTensors[] {
    return this.shared.stored;
  }

  subgraph(): Graph {
    return new Graph(this.weightsFile, this.shared);
  }

  newValue(): Value {
    return `v${this.shared.names++}`;
  }

  /** Adds a node with one output. `type` may start with a domain: `com.microsoft.Gelu`. */
  op(type: string, inputs: Value[], attributes: Record<string, Attribute> = {}): Value {
    const output = this.newValue();
    this.node(type, inputs, [output], attributes);
    return output;
  }

  node(
    type: string,
    inputs: Value[],
    outputs: Value[],
    attributes: Record<string, Attribute> = {},
  ): void {
    const dot = type.lastIndexOf('.');
    this.nodes.push({
      inputs,
      outputs,
      type: type.slice(dot + 1),
      domain: type.slice(0, Math.max(dot, 0)),
      attributes: Object.entries(attributes).map(([name, value]) => ({
        name,
        ...attribute(value),
      })),
    });
  }

  /** An input of the model besides those that `encodeModel` is given. */
  input(port: Port): Value {
    this.shared.fed.push(port);
    return port.value;
  }

  /** A small constant, kept in the graph itself. */
  constant(type: ElementType, dims: number[], data: ArrayBufferView): Value {
    return this.initializer(type, dims, {
      bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
    });
  }

  integers(values: number[], dims = [values.length]): Value {
    return this.constant('int64', dims, BigInt64Array.from(values, BigInt));
  }

  scalar(value: number): Value {
    return this.constant('float32', [], Float32Array.of(value));
  }

  cast(x: Value, type: ElementType): Value {
    return this.op('Cast', [x], { to: ELEMENT[type].id });
  }

  /** A constant kept in the weights file, which onnxruntime maps instead of parsing. */
  weight(type: ElementType, dims: number[], make: () => ArrayBufferView): Value {
    return this.weights([{ type, dims }], () => [make()])[0];
  }

  /** Several such constants that are computed together. */
  weights(shapes: { type: ElementType; dims: number[] }[], make: () => ArrayBufferView[]): Value[] {
    const offsets: number[] = [];
    this.shared.stored.push({ offsets, make });
    return shapes.map(({ type, dims }) => {
      const offset = this.shared.bytes;
      const length = dims.reduce<number>((product, size) => product * size, ELEMENT[type].bytes);
      offsets.push(offset);
      this.shared.bytes += Math.ceil(length / WEIGHT_ALIGNMENT) * WEIGHT_ALIGNMENT;
      const place = Object.entries({ location: this.weightsFile, offset, length });
      return this.initializer(type, dims, {
        externalData: place.map(([key, value]) => ({ key, value: String(value) })),
        location: EXTERNAL_LOCATION,
      });
    });
  }

  /** The graph as a message, for a model or for an attribute. */
  finish(inputs: Port[], outputs: Port[]): object {
    const { nodes, initializers } = this;
    const name = this.newValue();
    return { name, nodes, initializers, inputs: inputs.map(port), outputs: outputs.map(port) };
  }

  encodeModel(inputs: Port[], outputs: Port[]): Buffer {
    const graph = this.finish([...inputs, ...this.shared.fed], outputs);
    return Buffer.from(
      ModelProto.encode({ irVersion: IR_VERSION, graph, opsets: OPSETS }).finish(),
    );
  }

  private initializer(type: ElementType, dims: number[], data: object): Value {
    const name = this.newValue();
    this.initializers.push({ name, dims, element: ELEMENT[type].id, ...data });
    return name;
  }
}

function attribute(value: Attribute): object {
  if (typeof value === 'number') return { integer: value, kind: 2 };
  if (Array.isArray(value)) return { integers: value, kind: 7 };
  return { ...value, kind: 'float' in value ? 1 : 5 };
}

function port({ value, type, dims }: Port): object {
  const shape = {
    dims: dims.map((size) => (typeof size === 'number' ? { size } : { name: size })),
  };
  return { name: value, type: { tensor: { element: ELEMENT[type].id, shape } } };
}
