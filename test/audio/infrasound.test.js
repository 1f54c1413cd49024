const { removeInfrasound } = require('../../dist/sound/infrasound');
const { largestDifference, noise, sandbox } = require('./support/setup');
const { writeTinyModel } = require('./support/tiny-model');

const { at, load } = sandbox();
const RATE = 16000;

const tone = (hertz, amplitude = 0.5) =>
  Float32Array.from(
    { length: 2 * RATE },
    (_, i) => amplitude * Math.sin((2 * Math.PI * hertz * i) / RATE),
  );

async function filter(samples, size = samples.length) {
  const pieces = Array.from({ length: Math.ceil(samples.length / size) }, (_, i) => ({
    samples: samples.subarray(i * size, (i + 1) * size),
    sampleRate: RATE,
  }));
  const filtered = [];
  for await (const piece of removeInfrasound(pieces)) filtered.push(...piece.samples);
  return filtered;
}

test.each([2, 20, 80, 1000])('%i Hz has the gain of a Butterworth filter', async (hertz) => {
  const settled = (await filter(tone(hertz))).slice(RATE);
  const gain = 2 * settled.reduce((most, value) => Math.max(most, value));
  expect(gain * Math.sqrt(1 + (20 / hertz) ** 4)).toBeCloseTo(1, 1);
});

test('pieces join up, and an offset makes no click', async () => {
  const { samples } = noise(5000);
  expect(await filter(samples, 7)).toEqual(await filter(samples));
  expect((await filter(new Float32Array(500).fill(0.3))).every((value) => value === 0)).toBe(true);
});

test('a slow swing 20 dB over the sound hardly changes its loudness', async () => {
  const aligner = await load({ model: writeTinyModel(at('model')).folder });
  const [voice, swing] = [tone(200, 0.05), tone(1.5)];
  const [plain, swinging] = await Promise.all(
    [voice, voice.map((value, i) => value + swing[i])].map((samples) =>
      aligner.emissions({ samples, sampleRate: RATE }),
    ),
  );
  expect(largestDifference(swinging.loudness.slice(10), plain.loudness.slice(10))).toBeLessThan(
    0.2,
  );
});
