// Wav2Vec2ForCTC and HubertForCTC as an ONNX graph.
import { Graph, type StoredTensors, type Value } from '../onnx/graph';
import type { CheckpointWeights } from '../description';
import { MODEL_FILE, SHORTENED_FILE, type Architecture } from './architecture';
import { extractFeatures } from './feature-extractor';
import { FAST_PREFIX, findFittedWeights, joinGroups, LEAN_PREFIX, readGroups } from './fitted';
import { Layers } from './layers';
import { convolvePositions } from './positions';
import { Checkpoint } from '../checkpoint/checkpoint';

/** An encoded ONNX model, and the tensors that it expects in its weights file. */
export interface Network {
  file: string;
  model: Buffer;
  weightsFile: string;
  tensors: readonly StoredTensors[];
}

/** MMS's adapters keep PyTorch's default whatever `layer_norm_eps` says. */
const ADAPTER_EPSILON = 1e-5;

/** The layers that an MMS adapter replaces. */
const ADAPTER_LAYERS = /\.adapter_layer\.|^lm_head/;

/**
 * Builds the network from `[1, samples]` to logits of `[1, frames, classes]`, and a shortened one
 * where weights were fitted for it. In one graph they would be branches, whose weights onnxruntime
 * copies for each lane.
 */
export async function buildNetworks({
  files,
  architecture,
  precision,
  adaptable,
}: CheckpointWeights): Promise<Network[]> {
  const fitted = precision === 'int8' ? await findFittedWeights(files) : undefined;
  const checkpoint = await Checkpoint.open(fitted ? [...files, fitted] : files);
  // Before any other tensor is missed: a model that was only pre-trained lacks this one.
  checkpoint.shape('lm_head.weight');
  const fed = adaptable ? ADAPTER_LAYERS : undefined;
  const build = (file: string, network: typeof whole, prefix: string): Network => {
    const weightsFile = `${file}.weights`;
    const graph = new Graph(weightsFile);
    const layers = new Layers(graph, checkpoint.overlay(prefix), precision, fed);
    const samples = graph.newValue();
    const rows = network(layers, architecture, samples);
    const logits = graph.op('Unsqueeze', [rows, graph.integers([0])]);
    const model = graph.encodeModel(
      [{ value: samples, type: 'float32', dims: [1, 'samples'] }],
      [{ value: logits, type: 'float32', dims: [1, 'frames', 'classes'] }],
    );
    return { file, model, weightsFile, tensors: graph.storedTensors };
  };
  const networks = [build(MODEL_FILE, whole, LEAN_PREFIX)];
  if (fitted) networks.push(build(SHORTENED_FILE, shortened, FAST_PREFIX));
  return networks;
}

function whole(layers: Layers, architecture: Architecture, samples: Value): Value {
  let x = embed(layers, architecture, extractFeatures(layers, architecture, samples));
  for (let index = 0; index < architecture.num_hidden_layers; index++)
    x = encoderLayer(layers, architecture, x, index);
  if (architecture.do_stable_layer_norm) x = encoderNorm(layers, architecture, x);
  return layers.exactLinear(x, 'lm_head');
}

/** It has narrow convolutions, takes a few frames as one, leaves layers out, and has its own head. */
function shortened(layers: Layers, architecture: Architecture, samples: Value): Value {
  const frames = embed(layers, architecture, extractFeatures(layers, architecture, samples));
  let x = joinGroups(layers, frames);
  for (const index of layers.checkpoint.read('layers'))
    x = encoderLayer(layers, architecture, x, index);
  return readGroups(layers, x, frames);
}

function project(layers: Layers, architecture: Architecture, features: Value): Value {
  const name = `${architecture.model_type}.feature_projection`;
  const rows = layers.has(`${name}.layer_norm`)
    ? layers.layerNorm(features, `${name}.layer_norm`, architecture.layer_norm_eps)
    : features;
  return layers.exactLinear(rows, `${name}.projection`);
}

/** From features to the first encoder layer's input. */
function embed(layers: Layers, architecture: Architecture, features: Value): Value {
  const input = project(layers, architecture, features);
  const name = `${architecture.model_type}.encoder`;
  const groups = architecture.num_conv_pos_embedding_groups;
  const convolved = convolvePositions(layers, input, `${name}.pos_conv_embed.conv`, groups);
  const positions = layers.activation(convolved, architecture.feat_extract_activation);
  const x = layers.graph.op('Add', [input, positions]);
  return architecture.do_stable_layer_norm ? x : encoderNorm(layers, architecture, x);
}

function encoderNorm(
  layers: Layers,
  { model_type, layer_norm_eps }: Architecture,
  x: Value,
): Value {
  return layers.layerNorm(x, `${model_type}.encoder.layer_norm`, layer_norm_eps);
}

function encoderLayer(
  layers: Layers,
  architecture: Architecture,
  input: Value,
  index: number,
): Value {
  const name = `${architecture.model_type}.encoder.layers.${index}`;
  const add = (a: Value, b: Value) => layers.graph.op('Add', [a, b]);
  // Base models normalise after each residual sum, large ("stable") ones before each block.
  const residual = (x: Value, normName: string, block: (x: Value) => Value) => {
    const norm = (y: Value) =>
      layers.layerNorm(y, `${name}.${normName}`, architecture.layer_norm_eps);
    return architecture.do_stable_layer_norm ? add(x, block(norm(x))) : norm(add(x, block(x)));
  };
  const attended = residual(input, 'layer_norm', (x) =>
    attend(layers, architecture, x, `${name}.attention`),
  );
  const output = residual(attended, 'final_layer_norm', (x) =>
    feedForward(layers, architecture, x, `${name}.feed_forward`),
  );
  const adapter = `${name}.adapter_layer`;
  return layers.has(`${adapter}.norm`) ? add(output, adapt(layers, output, adapter)) : output;
}

function attend(layers: Layers, architecture: Architecture, x: Value, name: string): Value {
  const { graph } = layers;
  const batch = graph.integers([0]);
  const parts = ['q', 'k', 'v'].map((part) => `${name}.${part}_proj`);
  const projections = layers.linears(graph.op('Unsqueeze', [x, batch]), parts);
  const attended = graph.op('com.microsoft.MultiHeadAttention', projections, {
    num_heads: architecture.num_attention_heads,
  });
  return layers.linears(graph.op('Squeeze', [attended, batch]), [`${name}.out_proj`])[0];
}

function feedForward(layers: Layers, architecture: Architecture, x: Value, name: string): Value {
  const [widened] = layers.linears(x, [`${name}.intermediate_dense`]);
  const activated = layers.activation(widened, architecture.hidden_act);
  return layers.linearAfterActivation(activated, `${name}.output_dense`);
}

function adapt(layers: Layers, x: Value, name: string): Value {
  const normalised = layers.layerNorm(x, `${name}.norm`, ADAPTER_EPSILON);
  const narrowed = layers.activation(layers.exactLinear(normalised, `${name}.linear_1`), 'relu');
  return layers.exactLinear(narrowed, `${name}.linear_2`);
}
