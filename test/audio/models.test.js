const fs = require('node:fs');
const { chooseLanguage } = require('../../dist/core/language');
const { Unpickler } = require('../../dist/model/checkpoint/pickle');
const { Graph } = require('../../dist/model/onnx/graph');
const { planThreads, readSettings } = require('../../dist/model/settings');
const { suggestModel } = require('../../dist/model/suggestions');
const { plainEmissions } = require('./support/plain-network');
const { failure, largestDifference, noise, sandbox } = require('./support/setup');
const { LARGE, LOCAL, TOKENS, safetensors, writeTinyModel } = require('./support/tiny-model');

const { at, load } = sandbox();
const AUDIO = noise(4000);

const write = (name, content) =>
  fs.writeFileSync(
    at('model', name),
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
const mapTensors = (tensors, change) => Object.fromEntries(Object.entries(tensors).flatMap(change));

async function expectPlain(model, options) {
  const aligner = await load({ model: at('model'), precision: 'float32', ...options });
  const { data } = await aligner.emissions(AUDIO);
  expect(largestDifference(data, plainEmissions(model, AUDIO.samples))).toBeLessThan(2e-3);
  return aligner;
}

describe('safetensors', () => {
  test('the aligner describes its model', async () => {
    const aligner = await expectPlain(writeTinyModel(at('model')));
    expect({ ...aligner }).toEqual({
      model: at('model'),
      vocabulary: TOKENS,
      blank: 0,
      frameSeconds: 0.02,
    });
  });

  test('shards, bfloat16 and the newer names of weight norm load', async () => {
    const model = writeTinyModel(at('model'));
    fs.rmSync(at('model', 'model.safetensors'));
    const map = {};
    for (const [name, { shape, data }] of Object.entries(model.tensors)) {
      const bits = new Uint32Array(data.buffer);
      bits.set(bits.map((word) => word & 0xffff0000));
      const stored = name.replace(
        /weight_([gv])$/,
        (_, part) => `parametrizations.weight.original${'gv'.indexOf(part)}`,
      );
      map[stored] = `${name}.safetensors`;
      write(
        map[stored],
        safetensors({
          [stored]: { shape, dtype: 'BF16', data: Uint16Array.from(bits, (word) => word >>> 16) },
        }),
      );
    }
    write('model.safetensors.index.json', { weight_map: map });
    await expectPlain(model);
  });

  test('MMS takes the vocabulary and the adapter of the language', async () => {
    const style = { ...LARGE, adapter_attn_dim: 4 };
    const model = writeTinyModel(at('model'), style);
    const { tensors } = writeTinyModel(at('other'), { ...style, seed: 2, vocab_size: 3 });
    const adapterOf = (all) =>
      mapTensors(all, (entry) => (/adapter|lm_head/.test(entry[0]) ? [entry] : []));
    const adapter = adapterOf(tensors);
    write('adapter.fra.safetensors', safetensors(adapter));
    write('vocab.json', {
      eng: JSON.parse(model.files['vocab.json']),
      fra: { '<pad>': 0, '|': 1, é: 2 },
    });
    const aligner = await expectPlain(
      { ...model, tensors: { ...model.tensors, ...adapter } },
      { language: 'fr-CA' },
    );
    expect(aligner.vocabulary).toEqual(['<pad>', '|', 'é']);
    expect(await aligner.emissions(AUDIO)).toMatchObject({ dims: [12, 3] });

    // A call's own language wins, and the model is not converted again for it.
    write('adapter.eng.safetensors', safetensors(adapterOf(model.tensors)));
    const english = await aligner.emissions(AUDIO, { language: 'en' });
    expect(english.vocabulary).toEqual(TOKENS);
    expect(largestDifference(english.data, plainEmissions(model, AUDIO.samples))).toBeLessThan(
      2e-3,
    );
    const options = { language: 'en', strict: true };
    const transcript = await aligner.align(AUDIO, 'it', options);
    expect(transcript.words[0].start).not.toBeNull();
    expect(await aligner.alignEmissions(english, 'it', options)).toEqual(transcript);
    await expect(load({ model: at('model'), language: 'de' })).rejects.toThrow(
      /such as eng, fra, got 'de'/,
    );
  });

  test("the preprocessor's rate and normalisation are honoured", async () => {
    writeTinyModel(at('model'), {
      ...LOCAL,
      preprocessor: { do_normalize: false, sampling_rate: 8000 },
    });
    const aligner = await load({ model: at('model') });
    const loud = await aligner.emissions(AUDIO);
    const quiet = await aligner.emissions({ ...AUDIO, samples: AUDIO.samples.map((x) => x / 10) });
    expect([aligner.frameSeconds, loud.dims[0]]).toEqual([0.04, 6]);
    expect(largestDifference(loud.data, quiet.data)).toBeGreaterThan(0.1);
  });

  test.each([0, 1])(
    'with both <s> and <pad>, the blank is what silence gives: %i',
    async (blank) => {
      const { tensors } = writeTinyModel(at('model'), { pad_token_id: 1 });
      tensors['lm_head.bias'].data[blank] = 50;
      write('model.safetensors', safetensors(tensors));
      write('vocab.json', ['<s>', '<pad>', ...TOKENS.slice(2)]);
      expect((await load({ model: at('model') })).blank).toBe(blank);
    },
  );

  test.each(['_', { content: '_' }])('the word delimiter %j is the separator', async (token) => {
    writeTinyModel(at('model'));
    write('vocab.json', TOKENS.with(31, '_'));
    write('tokenizer_config.json', { word_delimiter_token: token });
    const { vocabulary } = await load({ model: at('model') });
    expect(vocabulary).toEqual(TOKENS.with(31, '|').with(4, '<unused 4>'));
  });

  test.each([
    ['config.json', '{', /config\.json: not valid JSON/],
    ['config.json', { model_type: 'whisper' }, /model_type "whisper".*ONNX/],
    ['config.json', { add_adapter: true }, /add_adapter/],
    [
      'config.json',
      { num_hidden_layers: 3, num_attention_heads: 2 },
      /no wav2vec2\.encoder\.layers\.2/,
    ],
    ['preprocessor_config.json', { feature_size: 80 }, /spectrograms/],
    ['model.safetensors', 'version https://git-lfs', /Git LFS pointer/],
    ['model.safetensors', safetensors({}), /fine-tuned for CTC/],
    [
      'model.safetensors',
      safetensors({ a: { shape: [2], data: new Float32Array(2) } }).subarray(0, -1),
      /truncated/,
    ],
    ['model.safetensors', undefined, /pytorch_model\.bin/],
    ['vocab.json', undefined, /no vocab\.json/],
  ])('a bad %s is refused by name (%#)', async (name, content, pattern) => {
    writeTinyModel(at('model'));
    if (content) write(name, content);
    else fs.rmSync(at('model', name));
    await expect(load({ model: at('model') })).rejects.toMatchObject(
      failure('ERR_INVALID_MODEL', pattern),
    );
  });
});

describe('pytorch_model.bin', () => {
  beforeEach(() => {
    writeTinyModel(at('model'));
    fs.rmSync(at('model', 'model.safetensors'));
  });

  test.each(['version https://git-lfs', 'PK\x03\x04 and no more', ''])(
    '%j is refused',
    async (content) => {
      write('pytorch_model.bin', content);
      await expect(load({ model: at('model') })).rejects.toMatchObject(
        failure('ERR_INVALID_MODEL', /pytorch_model\.bin: it is not a whole PyTorch checkpoint/),
      );
    },
  );

  test('a call in a pickle is recorded and not made', () => {
    const pickle = Buffer.from('\x80\x02cbuiltins\nprint\nX\x02\0\0\0hiK\x07\x86R.', 'latin1');
    expect(new Unpickler(pickle).next()).toMatchObject({
      name: 'builtins.print',
      parameters: ['hi', 7],
    });
  });
});

describe('the converted copy', () => {
  const copies = () =>
    fs
      .readdirSync(at('hf'), { recursive: true })
      .filter((name) => /\.(weights|packed)$/.test(name));

  test('is made once, even by loads that race, and again when the checkpoint changes', async () => {
    const model = writeTinyModel(at('model'));
    await Promise.all([expectPlain(model), expectPlain(model), expectPlain(model)]);
    const [first, ...others] = copies();
    expect(others).toEqual([]);
    const { mtimeMs } = fs.statSync(at('hf', first));
    await expectPlain(model);
    expect(fs.statSync(at('hf', first)).mtimeMs).toBe(mtimeMs);
    await expectPlain(writeTinyModel(at('model'), { seed: 2 }));
    expect(copies()).toHaveLength(1);
  });

  test('is made again after a copy with hard links', async () => {
    const model = writeTinyModel(at('model'));
    await expectPlain(model);
    fs.linkSync(at('hf', copies()[0]), at('backup'));
    await expectPlain(model);
    expect(fs.statSync(at('hf', copies()[0])).nlink).toBe(1);
  });

  test('holds packed weights, with which lanes side by side give what one lane gives', async () => {
    const model = writeTinyModel(at('model'), { intermediate_size: 1024 });
    await expectPlain(model, { threads: 8 });
    expect(copies()).toEqual([expect.stringMatching(/\.packed$/)]);
    const hear = async (threads) => {
      const aligner = await load({ model: at('model'), windowSeconds: 1, threads });
      return (await aligner.emissions(noise(160000))).data;
    };
    expect(largestDifference(await hear(12), await hear(1))).toBeLessThan(1e-4);
  });

  test('can be kept behind a link', async () => {
    fs.mkdirSync(at('volume'));
    fs.symlinkSync(at('volume'), at('hf'), 'junction');
    await expectPlain(writeTinyModel(at('model')));
  });

  test('is not needed where the cache cannot be written', async () => {
    fs.writeFileSync(at('hf'), 'a file in place of the folder');
    await expectPlain(writeTinyModel(at('model')));
  });
});

describe('ONNX exports', () => {
  /** Three classes: the sum of each frame's 200 samples, zero, and the sum of the extra input. */
  function exportWith(extra, stride = 160) {
    const graph = new Graph();
    const kernel = graph.constant('float32', [3, 1, 200], new Float32Array(600).fill(1, 0, 200));
    const columns = graph.op('Conv', [graph.op('Unsqueeze', ['x', graph.integers([1])]), kernel], {
      strides: [stride],
    });
    let logits = graph.op('Transpose', [columns], { perm: [0, 2, 1] });
    if (extra) {
      const total = graph.op('ReduceSum', [graph.cast('extra', 'float32')], { keepdims: 0 });
      logits = graph.op('Add', [
        logits,
        graph.op('Mul', [total, graph.constant('float32', [3], Float32Array.of(0, 0, 1e-3))]),
      ]);
    }
    const inputs = [
      { value: 'x', type: 'float32', dims: [1, 'n'] },
      ...(extra ? [{ value: 'extra', ...extra }] : []),
    ];
    return graph.encodeModel(inputs, [{ value: logits, type: 'float32', dims: [1, 't', 3] }]);
  }

  beforeEach(() => {
    fs.mkdirSync(at('model', 'onnx'), { recursive: true });
    write('preprocessor_config.json', { do_normalize: false });
    write('tokens.txt', '\ufeffa 0\r\n  1\r\n<blk> 2\r\n');
  });

  test.each([
    ['samples alone', 'model.onnx', '', undefined],
    ['a mask', 'onnx/model.onnx', '', { type: 'int64', dims: [1, 'n'] }],
    ['a length', 'onnx/other.onnx', 'onnx/other.onnx', { type: 'int64', dims: [1] }],
  ])('one that takes %s loads from %s', async (_, file, named, extra) => {
    write(file, exportWith(extra));
    const aligner = await load({ model: at('model', named), windowSeconds: 1, contextSeconds: 0 });
    expect({ ...aligner }).toMatchObject({
      vocabulary: ['a', ' ', '<blk>'],
      blank: 2,
      frameSeconds: 0.01,
    });
    const short = await aligner.emissions(AUDIO);
    expect(short.data[2] - short.data[1]).toBeCloseTo(extra ? 4 : 0, 3);
    const audio = noise(50000);
    const { data, dims } = await aligner.emissions(audio);
    expect(dims).toEqual([312, 3]);
    for (let t = 0; t < 312; t++) {
      const sum = audio.samples.subarray(160 * t, 160 * t + 200).reduce((a, b) => a + b);
      expect(data[3 * t] - data[3 * t + 1]).toBeCloseTo(sum, 2);
    }
  });

  test.each([200, 320, 480, 960, 1280])('frames of %i samples are measured', async (stride) => {
    write('model.onnx', exportWith(undefined, stride));
    const aligner = await load({ model: at('model'), windowSeconds: 1 });
    expect(aligner.frameSeconds).toBe(stride / 16000);
    const { dims } = await aligner.emissions(noise(99000));
    expect(dims[0]).toBe(Math.floor((99000 - 200) / stride) + 1);
  });

  test('tokens and columns may be parted by a tab', async () => {
    write('model.onnx', exportWith());
    write('tokens.txt', '<blk>\t2\na\t0\n \t1\n');
    expect({ ...(await load({ model: at('model') })) }).toMatchObject({
      vocabulary: ['a', ' ', '<blk>'],
      blank: 2,
    });
  });

  test.each(['symlinkSync', 'linkSync'])(
    'weights beside the graph load through %s',
    async (link) => {
      const graph = new Graph();
      const kernel = graph.weight('float32', [3, 1, 200]);
      const signal = graph.op('Unsqueeze', ['x', graph.integers([1])]);
      const columns = graph.op('Conv', [signal, kernel], { strides: [160] });
      const logits = graph.op('Transpose', [columns], { perm: [0, 2, 1] });
      const blobs = {
        'weights.bin': new Float32Array(600).fill(1, 0, 200),
        'model.onnx': graph.encodeModel(
          [{ value: 'x', type: 'float32', dims: [1, 'n'] }],
          [{ value: logits, type: 'float32', dims: [1, 't', 3] }],
        ),
      };
      fs.mkdirSync(at('blobs'));
      Object.entries(blobs).forEach(([name, bytes], hash) => {
        fs.writeFileSync(at('blobs', String(hash)), bytes);
        fs[link](at('blobs', String(hash)), at('model', name));
      });
      const { data } = await (await load({ model: at('model') })).emissions(AUDIO);
      expect(data[0] - data[1]).toBeCloseTo(
        AUDIO.samples.subarray(0, 200).reduce((a, b) => a + b),
        2,
      );
    },
  );

  test('a corrupt one, or one with other inputs, is refused', async () => {
    write('model.onnx', 'not a model');
    await expect(load({ model: at('model') })).rejects.toMatchObject({ code: 'ERR_INVALID_MODEL' });
    write('model.onnx', exportWith({ type: 'float32', dims: [1, 80, 'n'] }));
    await expect(load({ model: at('model') })).rejects.toThrow(
      /input extra: expected float32 samples/,
    );
  });
});

const ADAPTERS =
  `eng por nob nno zlm swh cmn-script_simplified yue-script_traditional urd-script_latin
  urd-script_arabic urd-script_devanagari srp-script_latin srp-script_cyrillic azj-script_cyrillic
  azj-script_latin uzb-script_cyrillic tzh-dialect_bachajón tzh-dialect_tenejapa crk-script_syllabics
  crk-script_latin`.split(/\s+/);

test.each([
  ['pt-BR', 'por'],
  ['zh', 'cmn-script_simplified'],
  ['zh-TW', 'cmn-script_simplified'],
  ['yue', 'yue-script_traditional'],
  ['ur', 'urd-script_arabic'],
  ['sr', 'srp-script_cyrillic'],
  ['sr-Latn', 'srp-script_latin'],
  ['az', 'azj-script_latin'],
  ['ms', 'zlm'],
  ['no', 'nob'],
  ['sw', 'swh'],
])('the language %s has the adapter %s', (language, adapter) => {
  expect(chooseLanguage(ADAPTERS, language)).toBe(adapter);
});

test('every adapter can be named, and dialects must be', () => {
  for (const language of ADAPTERS) {
    expect(chooseLanguage(ADAPTERS, readSettings({ language }).language)).toBe(language);
  }
  expect(() => chooseLanguage(ADAPTERS, 'tzh')).toThrow(
    /tzh-dialect_bachajón, tzh-dialect_tenejapa/,
  );
});

test.each([
  [{ threads: 1 }, { threads: 1, lanes: [] }],
  [{ threads: 2 }, { threads: 2, lanes: [1, 1] }],
  [{ threads: 10 }, { threads: 8, lanes: [2, 2, 3, 3] }],
  [{ threads: 32 }, { threads: 8, lanes: Array(8).fill(4) }],
  [
    { threads: 10, device: 'cuda' },
    { threads: 10, lanes: [] },
  ],
])('the threads of %j are shared as %j', (options, plan) => {
  expect(planThreads(readSettings(options), { format: 'checkpoint' })).toEqual(plan);
});

test("a device that is missing is the machine's fault", async () => {
  writeTinyModel(at('model'));
  const device = process.platform === 'darwin' ? 'dml' : 'coreml';
  await expect(load({ model: at('model'), device })).rejects.toMatchObject(
    failure('ERR_SYSTEM', /^device: /),
  );
});

test('every language has the default model, and a suggestion of its own', () => {
  expect(readSettings({ language: 'spa' }).model).toBe('facebook/wav2vec2-base-960h');
  expect(suggestModel('pt-BR')).toBe('jonatasgrosman/wav2vec2-large-xlsr-53-portuguese');
  expect(readSettings({ model: suggestModel('swh') }).model).toMatch(/omnilingual/);
});

test.each([
  { precision: 'float16' },
  { device: 'gpu' },
  { threads: 0 },
  { windowSeconds: '30' },
  { contextSeconds: -1 },
  { language: 'English' },
  { model: '' },
  { signal: true },
])('the option %j is refused by name', async (options) => {
  await expect(load(options)).rejects.toMatchObject(
    failure('ERR_INVALID_ARGUMENT', new RegExp(`^${Object.keys(options)[0]}:`)),
  );
});
