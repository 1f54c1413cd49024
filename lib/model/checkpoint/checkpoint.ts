import { statSync } from 'node:fs';
import { widenHalves } from '../../emissions/tensors';
import { listSafetensors } from './safetensors';
import { invalidFile, readRange, type StoredTensor } from './stored';

interface Reader {
  bytes: number;
  read(data: ArrayBuffer): Float32Array;
}

const READERS: Record<string, Reader | undefined> = {
  F32: { bytes: 4, read: (data) => new Float32Array(data) },
  F16: { bytes: 2, read: (data) => widenHalves(new Uint16Array(data)) },
  BF16: {
    bytes: 2,
    read: (data) =>
      new Float32Array(new Uint32Array(new Uint16Array(data)).map((bits) => bits << 16).buffer),
  },
};

/** The tensors of one or more safetensors or PyTorch files. A later file overrides an earlier one. */
export class Checkpoint {
  private constructor(
    private readonly files: readonly string[],
    private readonly tensors: Map<string, StoredTensor>,
  ) {}

  static async open(files: readonly string[]): Promise<Checkpoint> {
    const tensors = new Map<string, StoredTensor>();
    for (const file of files) {
      const listed = file.endsWith('.bin')
        ? await (await import('./pytorch.js')).listPytorch(file)
        : listSafetensors(file);
      const { size } = statSync(file);
      if (listed.some(([, { end }]) => end > size)) throw invalidFile(file, 'it is truncated');
      for (const [name, tensor] of listed) tensors.set(name, tensor);
    }
    return new Checkpoint(files, tensors);
  }

  /** The same tensors, where those whose names have `prefix` replace those without it. */
  overlay(prefix: string): Checkpoint {
    const tensors = new Map(this.tensors);
    for (const [name, tensor] of this.tensors) {
      if (name.startsWith(prefix)) tensors.set(name.slice(prefix.length), tensor);
    }
    return new Checkpoint(this.files, tensors);
  }

  has(name: string): boolean {
    return this.tensors.has(name);
  }

  shape(name: string): number[] {
    return this.stored(name).shape;
  }

  read(name: string): Float32Array {
    const { file, dtype, shape, start, end, strides } = this.stored(name);
    const reader = dtype === 'I8' ? this.byteReader(name) : READERS[dtype];
    if (!reader) throw invalidFile(file, `${name} is ${dtype}; expected F32, F16 or BF16`);
    const length = shape.reduce((product, size) => product * size, 1);
    const spare = end - start - length * reader.bytes;
    if (strides ? spare < 0 : spare !== 0) {
      throw invalidFile(file, `the size of ${name} does not match its shape`);
    }
    const values = reader.read(readRange(file, start, end - start).buffer);
    if (!strides) return values;
    return new Float32Array(length).map((_, index) => {
      let source = 0;
      for (let axis = shape.length - 1; axis >= 0; axis--) {
        source += (index % shape[axis]) * strides[axis];
        index = Math.floor(index / shape[axis]);
      }
      return values[source];
    });
  }

  /** Fitted weights are bytes, with a step for each row. Other ways to quantize have no reader. */
  private byteReader(name: string): Reader | undefined {
    if (!this.has(`${name}.steps`)) return undefined;
    const steps = this.read(`${name}.steps`);
    const read = (data: ArrayBuffer) =>
      new Float32Array(new Int8Array(data)).map(
        (byte, at) => byte * steps[Math.floor((at * steps.length) / data.byteLength)],
      );
    return { bytes: 1, read };
  }

  private stored(name: string): StoredTensor {
    const tensor = this.tensors.get(name);
    if (tensor) return tensor;
    throw invalidFile(this.files[0], `it has no ${name}; expected a model fine-tuned for CTC`);
  }
}
