const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { loadAligner } = require('../../../dist/audio');
const { removeInfrasound } = require('../../../dist/sound/infrasound');
const { seeded } = require('../../support/random');
const { hear } = require('./hear');

/** Gives each test its own folder and hub cache, and disposes of the aligners that it loads. */
function sandbox() {
  const saved = { ...process.env };
  const aligners = [];
  let root;
  beforeEach(() => {
    root = fs.mkdtempSync(path.join(os.tmpdir(), 'ctc-align-test-'));
    for (const name of Object.keys(process.env)) {
      if (/^(HF_|HUGGINGFACE_|TRANSFORMERS_|FFMPEG_)/.test(name)) delete process.env[name];
    }
    Object.assign(process.env, { HF_HOME: path.join(root, 'hf'), HF_HUB_OFFLINE: '1' });
  });
  afterEach(async () => {
    await Promise.all(aligners.splice(0).map((aligner) => aligner.dispose()));
    fs.rmSync(root, { recursive: true, force: true });
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, saved);
  });
  return {
    at: (...names) => path.join(root, ...names),
    async load(options) {
      const aligner = await loadAligner({ threads: 1, ...options });
      aligners.push(aligner);
      return aligner;
    },
  };
}

function noise(length, seed = 1) {
  const random = seeded(seed);
  return { samples: Float32Array.from({ length }, () => random() - 0.4), sampleRate: 16000 };
}

function largestDifference(a, b) {
  expect(a.length).toBe(b.length);
  return a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
}

/** The samples that an int8 model is given. */
async function audible(sound) {
  return (await removeInfrasound([sound]).next()).value.samples;
}

const failure = (code, pattern) => ({ code, message: expect.stringMatching(pattern) });

module.exports = { audible, failure, hear, largestDifference, noise, sandbox };
