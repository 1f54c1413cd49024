/** The fields of a Transformers `config.json` that shape the network, with its defaults. */
const DEFAULTS = {
  model_type: 'wav2vec2',
  conv_kernel: [10, 3, 3, 3, 3, 2, 2],
  conv_stride: [5, 2, 2, 2, 2, 2, 2],
  feat_extract_norm: 'group',
  feat_extract_activation: 'gelu',
  hidden_act: 'gelu',
  do_stable_layer_norm: false,
  num_hidden_layers: 12,
  num_attention_heads: 12,
  num_conv_pos_embedding_groups: 16,
  layer_norm_eps: 1e-5,
  add_adapter: false,
  conv_pos_batch_norm: false,
};

export type Architecture = typeof DEFAULTS;

/** Frame `t` is computed from the samples `[t * stride, t * stride + field)`. */
export interface FrameGeometry {
  stride: number;
  field: number;
}

/** A converted model's graph, and beside it that of its shortened network, if it has one. */
export const [MODEL_FILE, SHORTENED_FILE] = ['model.onnx', 'shortened.onnx'];

/** The ONNX operator of each activation. */
export const ACTIVATIONS: Record<string, string> = {
  gelu: 'com.microsoft.Gelu',
  gelu_new: 'com.microsoft.FastGelu',
  gelu_pytorch_tanh: 'com.microsoft.FastGelu',
  relu: 'Relu',
};

/** Fills in a `config.json`, or says why the graph builder would get its network wrong. */
export function readArchitecture(config: object): Architecture | string {
  const architecture = { ...DEFAULTS, ...config };
  const feature = findUnsupported(architecture);
  if (!feature) return architecture;
  return (
    `its config.json has ${feature}, and only the usual forms of wav2vec2, XLS-R, MMS and HuBERT ` +
    'load from safetensors. Export it to ONNX, as model.onnx'
  );
}

function findUnsupported(architecture: Architecture): string | undefined {
  const { model_type, hidden_act, feat_extract_activation } = architecture;
  if (model_type !== 'wav2vec2' && model_type !== 'hubert') return `model_type "${model_type}"`;
  const activation = [hidden_act, feat_extract_activation].find(
    (name) => !Object.hasOwn(ACTIVATIONS, name),
  );
  if (activation) return `the activation "${activation}"`;
  return (['add_adapter', 'conv_pos_batch_norm'] as const).find((flag) => architecture[flag]);
}

/** The geometry of the convolutions from `firstLayer` on, in units of that layer's input. */
export function frameGeometry(architecture: Architecture, firstLayer = 0): FrameGeometry {
  let stride = 1;
  let field = 1;
  for (let layer = firstLayer; layer < architecture.conv_kernel.length; layer++) {
    field += (architecture.conv_kernel[layer] - 1) * stride;
    stride *= architecture.conv_stride[layer];
  }
  return { stride, field };
}
