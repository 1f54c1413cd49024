const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { loadAligner } = require('../../../dist/audio');
const { hear, largestDifference, noise } = require('../../audio/support/setup');
const { dataPath, testWithData } = require('../../support/real-data');

const SPEECH = join(__dirname, '../../../examples/sample/speech.wav');
const SLOW = 600_000;

let whole, fast;

beforeAll(async () => {
  whole = await loadAligner();
  fast = await loadAligner({ fast: true });
}, SLOW);

afterAll(() => Promise.all([whole?.dispose(), fast?.dispose()]));

testWithData(
  'on a clear reading, the shortened network runs and gives the same words',
  async () => {
    const audio = dataPath('speech/sonnet/p001.mp3');
    const text = readFileSync(dataPath('speech/sonnet/p001.txt'), 'utf8');
    const emissions = [await whole.emissions(audio), await fast.emissions(audio)];
    expect(largestDifference(emissions[0].data, emissions[1].data)).toBeGreaterThan(1);
    const [expected, found] = await Promise.all(
      emissions.map((one) => whole.alignEmissions(one, text)),
    );
    const near = found.words.filter(
      ({ start }, i) => start !== null && Math.abs(start - expected.words[i].start) <= 0.1,
    );
    expect(near.length / expected.words.length).toBeGreaterThanOrEqual(0.97);
  },
  SLOW,
);

test(
  'a window with three seconds of strong noise goes through the whole network',
  async () => {
    const speech = (await hear(SPEECH)).subarray(0, 9 * 16000);
    const level = Math.sqrt(speech.reduce((sum, x) => sum + x * x, 0) / speech.length);
    const samples = noise(speech.length).samples.map(
      (x, i) => speech[i] + (i > 48000 && i < 96000 ? 3 * level * x : 0),
    );
    const [expected, found] = await Promise.all(
      [whole, fast].map((aligner) => aligner.emissions({ samples, sampleRate: 16000 })),
    );
    expect(largestDifference(found.data, expected.data)).toBeLessThan(1e-3);
  },
  SLOW,
);

test.each([400, 720, 1040, 8400])(
  '%i samples give all their frames, in whole groups or not',
  async (length) => {
    const { data, dims } = await fast.emissions({
      samples: new Float32Array(length),
      sampleRate: 16000,
    });
    expect(dims).toEqual([(length - 400) / 320 + 1, 32]);
    expect(data.every(Number.isFinite)).toBe(true);
  },
);
