const { writeFileSync } = require('node:fs');
const { Checkpoint } = require('../../dist/model/checkpoint/checkpoint');
const { quantize } = require('../../dist/model/network/matrices');
const { plainEmissions } = require('./support/plain-network');
const { audible, largestDifference, noise, sandbox } = require('./support/setup');
const { LARGE, writeTinyModel } = require('./support/tiny-model');

const { at, load } = sandbox();

const STYLES = {
  base: {},
  'base with biases and another epsilon': { conv_bias: true, layer_norm_eps: 0.1 },
  large: { ...LARGE, layer_norm_eps: 0.1 },
  MMS: { ...LARGE, adapter_attn_dim: 4 },
  HuBERT: { model_type: 'hubert', feat_proj_layer_norm: false },
  'odd shapes': {
    conv_dim: [5, 7, 9],
    conv_kernel: [16, 7, 5],
    conv_stride: [10, 4, 4],
    num_conv_pos_embeddings: 5,
  },
};

describe.each(Object.entries(STYLES))('the %s style', (_, style) => {
  test('equals the plain network in float32, from one frame to several tiles', async () => {
    const model = writeTinyModel(at('model'), style);
    const aligner = await load({ model: model.folder, precision: 'float32' });
    for (const length of [400, 719, 7760, 8080, 21001]) {
      const audio = noise(length);
      const { data } = await aligner.emissions(audio);
      expect(largestDifference(data, plainEmissions(model, audio.samples))).toBeLessThan(2e-3);
    }
  });

  test('stays near it in int8', async () => {
    const model = writeTinyModel(at('model'), style);
    const audio = noise(9000);
    const { data } = await (
      await load({ model: model.folder, precision: 'int8' })
    ).emissions(audio);
    const errors = plainEmissions(model, await audible(audio)).map((value, i) =>
      Math.abs(value - data[i]),
    );
    const mean = errors.reduce((a, b) => a + b) / errors.length;
    expect(mean).toBeGreaterThan(1e-3);
    expect(mean).toBeLessThan(0.15);
  });
});

test('a checkpoint that nothing was fitted to runs whole in fast mode', async () => {
  const model = writeTinyModel(at('model')).folder;
  const hear = async (fast) => (await (await load({ model, fast })).emissions(noise(9000))).data;
  expect(largestDifference(await hear(true), await hear(false))).toBe(0);
});

test('fitted tensors may be bytes, and replace those of the checkpoint', async () => {
  const header = JSON.stringify({
    w: { dtype: 'F32', shape: [1], data_offsets: [0, 4] },
    'lean.w.steps': { dtype: 'F32', shape: [2], data_offsets: [4, 12] },
    'lean.w': { dtype: 'I8', shape: [2, 2], data_offsets: [12, 16] },
  });
  const parts = [
    BigUint64Array.of(BigInt(header.length)),
    new TextEncoder().encode(header),
    Float32Array.of(7, 0.5, 2),
    Int8Array.of(1, -127, 3, 4),
  ];
  writeFileSync(at('w.safetensors'), Buffer.concat(parts.map(({ buffer }) => Buffer.from(buffer))));
  const checkpoint = await Checkpoint.open([at('w.safetensors')]);
  expect([...checkpoint.overlay('lean.').read('w')]).toEqual([0.5, -63.5, 6, 8]);
  expect([...checkpoint.overlay('fast.').read('w')]).toEqual([7]);
});

test('no pair of int8 weights can overflow a 16-bit sum', () => {
  const [inputs, outputs] = [33, 50];
  const matrix = noise(inputs * outputs).samples;
  const { bytes, steps } = quantize(matrix, outputs);
  bytes.forEach((byte, i) => {
    const step = steps[i % outputs];
    expect(Math.abs(byte * step - matrix[i])).toBeLessThanOrEqual(0.501 * step);
    if (Math.floor(i / outputs) % 2 === 0) {
      expect(255 * Math.abs(byte + (bytes[i + outputs] ?? 0))).toBeLessThan(2 ** 15);
    }
  });
});

test('digital silence and a constant give finite emissions', async () => {
  const aligner = await load({ model: writeTinyModel(at('model')).folder });
  for (const level of [0, 0.5]) {
    const { data } = await aligner.emissions({
      samples: new Float32Array(8000).fill(level),
      sampleRate: 16000,
    });
    expect(data.every(Number.isFinite)).toBe(true);
  }
});
