const fs = require('node:fs');
const { Readable } = require('node:stream');
const { writeClips } = require('../../dist/audio');
const { ClipFolder } = require('../../dist/audio/clip-folder');
const { seeded } = require('../support/random');
const { workspace } = require('../cli/workspace');
const { align, speak } = require('../text/speak');

const { path, read, write, exists, run } = workspace();
const SPEECH = '_ the ferry leaves at dawn _ the dark ship sailed _ we shall be there _';
const TEXT = 'The ferry leaves at dawn. The dark ship sailed. We shall be there.';
const OPTIONS = { minSeconds: 0.5 };

const transcribe = (text = TEXT) => align(speak(SPEECH), text);
const rowsOf = (name) => read(`set/${name}`).split('\n').filter(Boolean).map(JSON.parse);
const manifest = () => rowsOf('metadata.jsonl');
const stored = () => fs.readdirSync(path('set/audio')).map((name) => `audio/${name}`);

function noise({ duration }, sampleRate, seed = 1) {
  const next = seeded(seed);
  const length = Math.round(duration * sampleRate);
  return { samples: Int16Array.from({ length }, () => next.int(-32768, 32767)), sampleRate };
}

/** Saves 16 kHz noise as a WAV file, with the sample's header. */
function record(name, transcript, seed) {
  const { samples } = noise(transcript, 16000, seed);
  const sample = fs.readFileSync(path('speech.wav'));
  const header = sample.subarray(0, sample.indexOf('data') + 8);
  header.writeUInt32LE(samples.byteLength, header.length - 4);
  write(name, Buffer.concat([header, Buffer.from(samples.buffer)]));
  return samples;
}

function expectSamples({ file, start, end }, samples, rate, tolerance = 0) {
  const wav = fs.readFileSync(path(`set/${file}`));
  expect([wav.readUInt32LE(24), wav.readUInt32LE(40)]).toEqual([rate, wav.length - 44]);
  const expected = samples.slice(Math.round(start * rate), Math.round(end * rate));
  expect(wav.length - 44).toBe(expected.byteLength);
  expect(
    expected.findIndex((sample, at) => Math.abs(wav.readInt16LE(44 + 2 * at) - sample) > tolerance),
  ).toBe(-1);
}

test.each([8000, 44100])("clips hold the source's samples at %i Hz", async (rate) => {
  const transcript = await transcribe();
  const audio = noise(transcript, rate);
  const { clips } = await writeClips(audio, transcript, path('set'), OPTIONS);
  expect(clips).toHaveLength(3);
  for (const clip of clips) expectSamples(clip, audio.samples, rate);
});

test.each([0, 0.1])(
  'no cut falls in a sound that the word times miss (noise %f)',
  async (floor) => {
    const transcript = await transcribe();
    const [first, second, third] = transcript.sentences;
    // The second sentence opens with a long vowel, and only a closure parts it from the third.
    const middle = (second.end + third.start) / 2;
    const loud = [[first.start, first.end], [second.start - 0.35, middle - 0.03], [middle + 0.03, third.end]]; // prettier-ignore
    const isLoud = (time) => loud.some(([start, end]) => start <= time && time < end);
    const samples = noise(transcript, 8000).samples.map(
      (value, at) => value * (isLoud(at / 8000) ? 1 : floor),
    );
    const { clips } = await writeClips(
      { samples, sampleRate: 8000 },
      transcript,
      path('set'),
      OPTIONS,
    );
    expect(clips.map(({ start }) => start)).toEqual([
      expect.closeTo(first.start - 0.2, 1),
      expect.closeTo(second.start - 0.55, 1),
    ]);
  },
);

test.each([
  ['a closely trimmed recording is kept', 0.02, []],
  ['one that stops inside a word is not', 0, ['cut off']],
])('%s', async (_, silence, reasons) => {
  const whole = await transcribe();
  const { end } = whole.words.at(-1);
  const transcript = { ...whole, duration: end + silence };
  const isLoud = (time) => whole.sentences.some((one) => one.start <= time && time < one.end);
  const samples = noise(transcript, 8000).samples.map((value, at) => value * isLoud(at / 8000));
  const audio = { samples, sampleRate: 8000 };
  const { leftOut } = await writeClips(audio, transcript, path('set'), OPTIONS);
  expect(leftOut.map(({ faults }) => faults[0].reason)).toEqual(reasons);
});

test('a recording that was renamed is not listed twice, and a copy keeps its own lines', async () => {
  const transcript = await transcribe();
  const add = (name) => writeClips(path(name), transcript, path('set'), OPTIONS);
  const sources = () =>
    manifest()
      .map(({ source }) => source[3])
      .join('');
  record('a.wav', transcript);
  await add('a.wav');
  fs.renameSync(path('a.wav'), path('b.wav'));
  await add('b.wav');
  expect([sources(), stored().length]).toEqual(['bbb', 3]);
  record('c.wav', transcript);
  await add('c.wav');
  expect(sources()).toBe('bbbccc');
});

test('a deleted recording keeps its clips, though another has the same opening', async () => {
  const transcript = await transcribe();
  record('a.wav', transcript);
  await writeClips(path('a.wav'), transcript, path('set'), OPTIONS);
  const wav = fs.readFileSync(path('a.wav'));
  fs.rmSync(path('a.wav'));
  wav.subarray(Math.floor(wav.length / 4) * 2).reverse();
  write('b.wav', wav);
  await writeClips(path('b.wav'), transcript, path('set'), OPTIONS);
  expect([manifest().length, stored().length]).toEqual([6, 5]);
});

test('redoing many recordings rewrites the lists a bounded number of times', () => {
  const fill = (folder, text, check = () => {}) => {
    for (let at = 0; at < 650; at++) {
      const row = { source: `${at}`, file_name: `audio/${`${at}`.padStart(20, '0')}.wav`, text };
      folder.replace(row.source, { 'metadata.jsonl': [row], 'left-out.jsonl': [] });
      folder.whenListed(() => check(row));
    }
    folder.flush();
  };
  fill(new ClipFolder(path('set')), 'old');
  const versions = new Set();
  const listed = [];
  fill(new ClipFolder(path('set')), 'new', (row) => {
    const text = read('set/metadata.jsonl');
    versions.add(text);
    listed.push(text.includes(JSON.stringify(row)));
  });
  expect(listed).toEqual(Array(650).fill(true));
  expect(versions.size).toBeLessThanOrEqual(65);
  expect(manifest().map(({ text }) => text)).toEqual(Array(650).fill('new'));
});

test('the lists tell what was kept and what was left out', async () => {
  const transcript = await transcribe(TEXT.replace('dark', 'park'));
  const samples = record('a.wav', transcript);
  const { clips } = await writeClips(path('a.wav'), transcript, path('set'), OPTIONS);
  // The WAV decoder takes 32767 for full scale, where ffmpeg and we take 32768.
  expectSamples(clips[0], samples, 16000, 1);
  expect(manifest()[0]).toEqual({
    audio_filepath: clips[0].file,
    file_name: clips[0].file,
    duration: expect.closeTo(clips[0].end - clips[0].start, 3),
    text: 'The ferry leaves at dawn.',
    normalized_text: 'The ferry leaves at dawn',
    source: '../a.wav',
    source_start: clips[0].start,
  });
  expect(rowsOf('left-out.jsonl')).toMatchObject([
    { text: 'The park ship sailed.', faults: [{ reason: 'differs', word: 'park', heard: 'DARK' }] },
  ]);
});

test("a rerun replaces that recording's clips, and touches nothing else", async () => {
  const transcript = await transcribe();
  record('a/1.wav', transcript, 1);
  record('b/1.wav', transcript, 2);
  write('set/audio/mine.wav', 'mine');
  const add = (name, what) => writeClips(path(name), what, path('set'), OPTIONS);
  await Promise.all([add('a/1.wav', transcript), add('b/1.wav', transcript)]);
  expect(manifest()).toHaveLength(6);

  await add('a/1.wav', await transcribe(TEXT.replace('dark', 'park')));
  expect(
    manifest()
      .map(({ source }) => source[3])
      .join(''),
  ).toBe('bbbaa');
  const listed = manifest().map((row) => row.file_name);
  expect(stored().sort()).toEqual([...listed, 'audio/mine.wav'].sort());
  await add('a/1.wav', transcript);
  expect(rowsOf('left-out.jsonl')).toEqual([]);
});

test('a stream is known by its sound, and a manifest may have been through an editor', async () => {
  const transcript = await transcribe();
  for (const seed of [1, 2, 1]) {
    record('a.wav', transcript, seed);
    const stream = Readable.from([fs.readFileSync(path('a.wav'))]);
    await writeClips(stream, transcript, path('set'), OPTIONS);
    write(
      'set/metadata.jsonl',
      `\ufeff${read('set/metadata.jsonl').trim().replaceAll('\n', '\r\n')}`,
    );
  }
  expect(read('set/metadata.jsonl').split('\n')).toHaveLength(6);
  expect(stored()).toHaveLength(6);
});

test("each segment's clips come from its own channel", async () => {
  const transcript = await transcribe();
  transcript.segments = transcript.sentences.map((one, at) => ({ ...one, channel: at % 2 }));
  const samples = [1, 2].map((seed) => noise(transcript, 8000, seed).samples);
  const { clips } = await writeClips(
    { samples, sampleRate: 8000 },
    transcript,
    path('set'),
    OPTIONS,
  );
  expect(manifest().map((row) => row.source_channel)).toEqual([0, 0, 1]);
  for (const clip of clips) expectSamples(clip, samples[clip.channel], 8000);
});

test.each([
  ['metadata.jsonl', '{"file_name":"speech.wav","source":"../speech.wav"}\n'],
  ['left-out.jsonl', 'my notes'],
])("another's %s is left alone", async (name, content) => {
  const transcript = await transcribe();
  write(`set/${name}`, content);
  await expect(writeClips(noise(transcript, 8000), transcript, path('set'))).rejects.toMatchObject({
    code: 'ERR_INVALID_FILE',
    message: expect.stringContaining('line 1'),
  });
  expect([read(`set/${name}`), exists('set/audio')]).toEqual([content, false]);
});

test('a failed run leaves the folder as it was', async () => {
  const transcript = await transcribe();
  record('a.wav', transcript);
  const add = (folder = 'set') => writeClips(path('a.wav'), transcript, path(folder), OPTIONS);
  await add();
  const before = [manifest(), stored()];
  record('a.wav', { duration: transcript.duration + 3 }, 2);
  await expect(add()).rejects.toThrow(/but the transcript is of a recording of/);
  expect([manifest(), stored()]).toEqual(before);
  record('a.wav', transcript, 2);
  // An abort that comes once the first new clip is on disk.
  const signal = new AbortController().signal;
  signal.throwIfAborted = () => {
    if (stored().length > before[1].length) throw new Error('stopped');
  };
  await expect(
    writeClips(path('a.wav'), transcript, path('set'), { ...OPTIONS, signal }),
  ).rejects.toThrow('stopped');
  expect([manifest(), stored()]).toEqual(before);
  await expect(add('a.wav')).rejects.toMatchObject({ code: 'ERR_SYSTEM' });
});

test.each([
  ['speech.wav --clips set', /needs a transcript/],
  ['logits.npy transcript.txt --clips set', /needs the audio/],
  ['speech.wav transcript.txt --clip-seconds 2-8', /expected --clips/],
  ['speech.wav transcript.txt --clips set --clip-seconds 8-2', /a range such as 2-15/],
  ['speech.wav transcript.txt --clips set --clip-seconds long', /a range such as 2-15/],
  ['. -o out --clips set', /would be taken for recordings/],
])('the command refuses %s', (args, message) => {
  expect(run(args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});
