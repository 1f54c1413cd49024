const { cutWindows } = require('../../dist/audio/windows');
const { measureLoudness } = require('../../dist/emissions/loudness');
const { failure, largestDifference, noise, sandbox } = require('./support/setup');
const { LOCAL, writeTinyModel } = require('./support/tiny-model');

const { at, load } = sandbox();

const AROUND_WINDOWS = [1, 1.1, 2, 2.1, 3, 5].flatMap((seconds) =>
  [-321, -1, 0, 1, 79, 80, 81, 400].map((offset) => Math.round(seconds * 16000) + offset),
);

test('windows give the frames of one pass, at every length around their multiples', async () => {
  const model = writeTinyModel(at('model'), LOCAL).folder;
  const whole = await load({ model, windowSeconds: 60 });
  const windowed = await load({ model, windowSeconds: 1, contextSeconds: 0.1 });
  for (const length of AROUND_WINDOWS) {
    const audio = noise(length);
    const { data, dims, duration, loudness } = await windowed.emissions(audio);
    expect(dims).toEqual([Math.floor((length - 400) / 320) + 1, 32]);
    expect(duration).toBe(length / 16000);
    expect([...loudness]).toEqual([...measureLoudness(audio.samples, 16000)]);
    expect(largestDifference(data, (await whole.emissions(audio)).data)).toBeLessThan(1e-3);
  }
});

test.each([0, 0.013, 3])('no frame is lost with %s s of context', async (contextSeconds) => {
  const aligner = await load({
    model: writeTinyModel(at('model')).folder,
    windowSeconds: 1.007,
    contextSeconds,
  });
  for (const length of [16000, 32320, 200000]) {
    const { dims } = await aligner.emissions(noise(length));
    expect(dims[0]).toBe(Math.floor((length - 400) / 320) + 1);
  }
});

test('no window is padded or tiny, and few samples are read ahead', async () => {
  const plan = { stride: 320, field: 400, windowFrames: 50, contextFrames: 5 };
  for (const seconds of [1.2, 2.05, 30.02]) {
    let read = 0;
    async function* sound() {
      while (read < seconds * 16000) {
        read += 160;
        yield { samples: new Float32Array(160).fill(1), sampleRate: 16000 };
      }
    }
    for await (const { samples, end } of cutWindows(sound(), plan)) {
      expect(samples.includes(0)).toBe(false);
      expect(samples.length).toBeGreaterThan(8000);
      expect(samples.length).toBeLessThan(60 * 320 + 400);
      expect(read - end).toBeLessThan(20000);
    }
  }
});

test('a window ends in a pause', async () => {
  const audio = noise(160000);
  audio.samples.fill(0, 80 * 320, 88 * 320);
  const plan = { stride: 320, field: 400, windowFrames: 100, contextFrames: 5 };
  const { value } = await cutWindows([audio], plan).next();
  expect([value.keep, value.samples.length]).toEqual([84, 89 * 320 + 80]);
  const trusting = cutWindows([audio], { ...plan, contextFrames: 20, trustsPauses: true });
  const skips = [];
  for await (const { skip } of trusting) skips.push(skip);
  expect(skips.slice(0, 3)).toEqual([0, 4, 20]);
});

test.each([
  [5, 20],
  [16, 10],
  [30, 4],
])('past a pause %i dB deep, the model hears %i frames', async (decibels, frames) => {
  const samples = new Float32Array(160000).fill(1);
  samples.fill(10 ** (-decibels / 20), 80 * 320, 88 * 320);
  const plan = {
    stride: 320,
    field: 400,
    windowFrames: 100,
    contextFrames: 20,
    trustsPauses: true,
  };
  const windows = cutWindows([{ samples, sampleRate: 16000 }], plan);
  await windows.next();
  expect((await windows.next()).value.skip).toBe(frames);
});

test('lone clips and long recordings may take turns, or come at once', async () => {
  const options = { model: writeTinyModel(at('model')).folder, windowSeconds: 1 };
  const [single, shared] = [await load(options), await load({ ...options, threads: 2 })];
  const sounds = [4000, 70000, 5000, 50000].map((length) => noise(length));
  const expected = await Promise.all(sounds.map((sound) => single.emissions(sound)));
  const found = [];
  for (const sound of sounds) found.push(await shared.emissions(sound));
  found.push(...(await Promise.all(sounds.map((sound) => shared.emissions(sound)))));
  found.forEach(({ data }, i) =>
    expect(largestDifference(data, expected[i % sounds.length].data)).toBeLessThan(0.05),
  );
});

test('progress rises to the length of the recording', async () => {
  const aligner = await load({
    model: writeTinyModel(at('model')).folder,
    windowSeconds: 1,
    contextSeconds: 0,
  });
  const reports = [];
  await aligner.emissions(noise(64080), { onProgress: (report) => reports.push(report) });
  const steps = reports.map(({ seconds }, i) => seconds - (reports[i - 1]?.seconds ?? 0));
  expect(Math.min(...steps)).toBeGreaterThan(0.3);
  expect(Math.max(...steps)).toBeLessThan(1.03);
  expect(reports.at(-1).seconds).toBe(4.005);
  for (const { totalSeconds } of reports) expect(totalSeconds).toBeCloseTo(4.005);
});

test.each([0, 399])('%i samples are too few for a frame', async (length) => {
  const aligner = await load({ model: writeTinyModel(at('model')).folder });
  await expect(aligner.emissions(noise(length))).rejects.toMatchObject(
    failure('ERR_INVALID_AUDIO', /at least 25 ms/),
  );
});
