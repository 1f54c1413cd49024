const childProcess = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { readSound } = require('../../../dist/sound/read');
const { hear } = require('../../audio/support/hear');
const { failure, noise, sandbox } = require('../../audio/support/setup');

const { at } = sandbox();
const SPEECH = join(__dirname, '../../../examples/sample/speech.wav');

function encode(name, options = '', input = ['-i', SPEECH]) {
  childProcess.execFileSync('ffmpeg', [
    '-v',
    'error',
    ...input,
    ...options.split(' ').filter(Boolean),
    `file:${at(name)}`,
  ]);
  return at(name);
}

/** 1 if the two have the same shape at the same times. A shift of a millisecond ruins it. */
function correlation(a, b) {
  const dot = (x, y) => x.reduce((sum, value, i) => sum + value * (y[i] ?? 0), 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

let original;
beforeAll(async () => (original = await hear(SPEECH)));

test.each([
  ['a.wav', '-ar 44100 -ac 2 -c:a pcm_s24le'],
  ['a.wav', '-ar 48000 -ac 6 -c:a pcm_f64le'],
  ['a.wav', '-rf64 always -write_bext 1'],
  ['a.wav', '-ar 22050 -c:a pcm_mulaw'],
  ['a.wav', '-c:a pcm_alaw'],
  ['a.wav', '-c:a adpcm_ima_wav'],
  ['a.wav', '-c:a adpcm_ms'],
  ['a.mp3', ''],
  ['a.mp3', '-ar 44100 -ac 2 -q:a 4 -write_id3v1 1 -metadata title=Speech'],
  ['a.mp3', '-ar 48000 -id3v2_version 0'],
])('%s (%s) keeps its timing, with no ffmpeg', async (name, options) => {
  const file = encode(name, options);
  process.env.FFMPEG_PATH = at('absent');
  expect(correlation(await hear(file), original)).toBeGreaterThan(0.95);
});

test.each([
  'a.flac',
  'a.ogg',
  'a.opus',
  'a.m4a',
  'a.aiff',
  'a.caf',
  'a.w64',
  '-i concat:a|b%d.flac',
])('%s keeps its timing through ffmpeg, as a path and as bytes', async (name) => {
  const file = encode(name, '-ar 48000 -ac 2');
  for (const audio of [file, fs.readFileSync(file)]) {
    expect(correlation(await hear(audio), original)).toBeGreaterThan(0.95);
  }
});

const PICTURE = ['-f', 'lavfi', '-i', 'color=size=32x32:duration=2'];

test("a video's sound that starts late is timed as a player shows it", async () => {
  const heard = await hear(
    encode('a.mkv', '-c:a flac -c:v ffv1', [...PICTURE, '-itsoffset', '1', '-i', SPEECH]),
  );
  expect(correlation(heard.subarray(16000), original)).toBeGreaterThan(0.99);
});

test('joined MP3 files of different rates are both heard, in full', async () => {
  const parts = ['22050', '44100'].map((rate) =>
    fs.readFileSync(encode(`${rate}.mp3`, `-ar ${rate}`)),
  );
  const heard = await hear(Buffer.concat(parts));
  // The encoder's padding is dropped only at the start of the whole.
  expect(heard.length - 2 * original.length).toBeGreaterThanOrEqual(0);
  expect(heard.length - 2 * original.length).toBeLessThan(0.15 * 16000);
});

test.each(['a.mp3', 'a.flac'])('a truncated %s gives the sound that it has', async (name) => {
  const bytes = fs.readFileSync(encode(name));
  const heard = await hear(bytes.subarray(0, bytes.length >> 1));
  expect(heard.length).toBeGreaterThan(original.length / 3);
  expect(correlation(heard, original.subarray(0, heard.length))).toBeGreaterThan(0.95);
});

/** How well `heard` matches the speech from `from` seconds of it on, `shift` seconds late. */
function bestMatch(heard, shift, { from = 0, slack = 0.05, speech = original } = {}) {
  const wanted = speech.subarray(from * 16000).subarray(0, 12000);
  const start = Math.round((from + shift) * 16000);
  let best = -1;
  for (let at = Math.max(0, start - slack * 16000); at <= start + slack * 16000; at++) {
    let [product, power, ownPower] = [0, 0, 0];
    for (let i = 0; i < wanted.length; i += 5) {
      product += wanted[i] * heard[at + i];
      power += heard[at + i] ** 2;
      ownPower += wanted[i] ** 2;
    }
    best = Math.max(best, product / Math.sqrt(power * ownPower) || -1);
  }
  return best;
}

const seconds = (samples) => samples.length / 16000;
const bytesOf = (...files) => Buffer.concat(files.map((file) => fs.readFileSync(file)));

const spoil = {
  zeros: (bytes) => bytes.fill(0),
  ones: (bytes) => bytes.fill(255),
  noise: (bytes) => bytes.set(Uint8Array.from(noise(bytes.length).samples, (x) => 256 * x)),
};

describe('a damaged stretch of MP3 keeps its length', () => {
  test.each([
    ['-b:a 128k', 'noise'],
    ['-ar 44100 -ac 2 -b:a 128k -write_xing 0', 'zeros'],
    ['-ar 44100 -q:a 4', 'noise'],
    ['-ar 8000 -b:a 16k', 'ones'],
    ['-ar 48000 -c:a mp2 -f mp2', 'noise'],
  ])('%s, overwritten with %s', async (options, kind) => {
    const bytes = fs.readFileSync(encode('a.mp3', options));
    const clean = await hear(bytes);
    spoil[kind](bytes.subarray(bytes.length * 0.2, bytes.length * 0.45));
    const heard = await hear(bytes);
    expect(heard.length).toBe(clean.length);
    const half = Math.round(0.6 * clean.length);
    expect(correlation(heard.subarray(half), clean.subarray(half))).toBeGreaterThan(0.999);
  });

  test('also right behind the first frame', async () => {
    const bytes = fs.readFileSync(encode('a.mp3', '-b:a 64k -id3v2_version 0'));
    const { length } = await hear(bytes);
    expect(await hear(bytes.fill(0, 400, 9000))).toHaveLength(length);
  });

  test('but tags and padding between joined files are no sound', async () => {
    const part = fs.readFileSync(encode('a.mp3', '-write_xing 0 -id3v2_version 0'));
    const plain = await hear(Buffer.concat([part, part]));
    const picture = Uint8Array.from(noise(128 * 128).samples, (x) => 256 * x);
    for (const between of [
      [Buffer.alloc(900), Buffer.from('ID3\x03\0\0\0\x01\0\0'), picture, Buffer.alloc(500)],
      [Buffer.from('APETAGEX'), picture],
    ]) {
      const heard = await hear(Buffer.concat([part, ...between, part, Buffer.alloc(9000)]));
      expect(heard.length).toBe(plain.length);
    }
  });
});

describe('a damaged stretch of bare frames becomes silence of its length', () => {
  test.each([
    ['a.aac', '-b:a 48k', 'zeros', 0.05],
    ['a.aac', '-b:a 48k -ac 2 -write_id3v2 1', 'noise', 0.05],
    ['a.latm', '-c:a aac -b:a 48k', 'ones', 0.05],
    ['a.ac3', '', 'noise', 0.002],
    ['a.eac3', '-ac 6', 'noise', 0.002],
    ['a.dts', '-strict -2', 'zeros', 0.015],
  ])('%s (%s), overwritten with %s', async (name, options, kind, slack) => {
    const bytes = fs.readFileSync(encode(name, `-ar 44100 ${options}`));
    const clean = await hear(bytes);
    spoil[kind](bytes.subarray(bytes.length * 0.2, bytes.length * 0.45));
    const heard = await hear(bytes);
    expect(Math.abs(seconds(heard) - seconds(clean))).toBeLessThan(slack);
    const lost = heard.subarray(0.25 * clean.length, 0.4 * clean.length);
    expect(lost.every((sample) => sample === 0)).toBe(true);
    // Not 1, since these codecs add noise of their own, which differs after the loss.
    expect(bestMatch(heard, 0, { from: 4, slack, speech: clean })).toBeGreaterThan(0.9);
  });

  test('also where only the insides of frames are damaged', async () => {
    const bytes = fs.readFileSync(encode('a.aac', '-ar 48000'));
    const clean = await hear(bytes);
    for (let at = 0, frame = 0; at < bytes.length - 2000; frame++) {
      const end = at + ((bytes.readUIntBE(at + 3, 3) >> 5) & 0x1fff);
      if (frame % 10 === 9) bytes.fill(0, at + 7, end);
      at = end;
    }
    expect(Math.abs(seconds(await hear(bytes)) - seconds(clean))).toBeLessThan(0.01);
  });

  test('also in an MP3 capture that begins inside a frame', async () => {
    const bytes = fs.readFileSync(encode('a.mp3', '-ar 44100 -b:a 64k')).subarray(1001);
    const clean = await hear(bytes);
    spoil.ones(bytes.subarray(bytes.length * 0.2, bytes.length * 0.45));
    expect(Math.abs(seconds(await hear(bytes)) - seconds(clean))).toBeLessThan(0.002);
  });

  test("and the drift of ffmpeg's clock takes no sound from a whole file", async () => {
    const part = fs.readFileSync(encode('a.dts', '-ar 44100 -strict -2'));
    const heard = await hear(Buffer.concat(Array(10).fill(part)));
    expect(seconds(heard)).toBeCloseTo(10 * seconds(await hear(part)), 2);
  });
});

test.each([0, 100])('FLAC with damage %i bytes into its frames keeps its times', async (skip) => {
  const bytes = fs.readFileSync(encode('a.flac'));
  const start = bytes.indexOf('fff8', 4096, 'hex') + skip;
  const heard = await hear(bytes.fill(0, start, start + 6000));
  expect(bestMatch(heard, 0, { from: 1, slack: 0.002 })).toBeGreaterThan(0.9);
});

test('FLAC that was cut from a longer file begins at 0', async () => {
  const heard = await hear(encode('b.flac', '-ss 2 -c copy -copyts', ['-i', encode('a.flac')]));
  expect(Math.abs(seconds(original) - 2 - seconds(heard))).toBeLessThan(0.3);
});

test('an abort ends the search through a long tail of zeros', async () => {
  const bytes = Buffer.concat([bytesOf(encode('a.mp3')), Buffer.alloc(1 << 26)]);
  const controller = new AbortController();
  const subarray = jest.spyOn(Buffer.prototype, 'subarray');
  let turns = 0;
  const countTurns = () => (++turns < 100 ? setImmediate(countTurns) : controller.abort('gone'));
  countTurns();
  await expect(hear(bytes, { signal: controller.signal })).rejects.toBe('gone');
  const furthest = Math.max(...subarray.mock.calls.map(([start]) => start));
  subarray.mockRestore();
  expect(furthest).toBeLessThan(bytes.length / 4);
});

test.each([
  ['a.ts', '-c:a aac', 2],
  ['a.ts', '-c:a ac3', 0.6],
  ['a.ts', '-c:a mp2', 15],
  ['a.ts', '-c:a aac -output_ts_offset 95440', 1],
  ['a.mpg', '-c:a mp2', 2],
  ['a.vob', '-c:a ac3', 1],
  ['a.mp4', '-c:a aac', 2],
])('sound in %s (%s) that starts %f s late stays late', async (name, codec, delay) => {
  const input = [...PICTURE, '-itsoffset', String(delay), '-i', SPEECH];
  const heard = await hear(encode(name, `${codec} -ar 48000 -c:v mpeg2video`, input));
  expect(bestMatch(heard, delay)).toBeGreaterThan(0.9);
});

test.each([
  ['webm', '', ''],
  ['webm', '-ac 1', '-ac 2'],
  ['ogg', '', ''],
  ['opus', '', ''],
  ['opus', '', '-output_ts_offset 500'],
  ['ts', '-ar 48000', '-ar 48000'],
  ['ts', '-ar 48000', '-ar 48000 -output_ts_offset 500'],
  ['aac', '-ar 48000', '-ar 32000'],
  ['aac', '-ar 22050', '-ar 48000 -write_id3v2 1'],
  ['ac3', '-ar 32000', '-ar 48000'],
  ['wav', '', '-ar 44100 -ac 2'],
])('joined %s files (%s, %s) are heard one after the other', async (type, first, second) => {
  const files = [encode(`1.${type}`, first), encode(`2.${type}`, `${second} -af apad=pad_dur=2`)];
  const heard = await hear(bytesOf(...files));
  const length = seconds(original);
  expect(Math.abs(seconds(heard) - 2 * length - 2)).toBeLessThan(0.3);
  expect(bestMatch(heard, 0, { from: 1 })).toBeGreaterThan(0.9);
  expect(bestMatch(heard, length, { from: 1, slack: 0.25 })).toBeGreaterThan(0.9);
});

test.each(['', '-live 1'])('four joined WebM videos (%s) are all heard', async (options) => {
  const part = encode('a.webm', options, [...PICTURE, '-i', SPEECH]);
  const heard = await hear(bytesOf(part, encode('b.webm'), part, part));
  expect(Math.abs(seconds(heard) - 4 * seconds(original))).toBeLessThan(0.1);
  expect(bestMatch(heard, 3 * seconds(original), { from: 1 })).toBeGreaterThan(0.9);
});

test.each([0, 1.5])('a change of layout, after a gap of %f s, adds no time', async (gap) => {
  const parts = ['-ac 2', '-ac 6', '-ac 1'].map((layout, i) =>
    encode(`${i}.ac3`, `-ar 48000 ${layout}`),
  );
  const length = seconds(await hear(parts[0])) + gap;
  fs.writeFileSync(
    at('list'),
    [0, 1, 2].map((i) => `file ${i}.ac3\nduration ${length}\n`).join(''),
  );
  const heard = await hear(encode('a.mka', '-c copy', ['-f', 'concat', '-i', at('list')]));
  for (const part of [1, 2]) {
    expect(bestMatch(heard, part * length)).toBeGreaterThan(0.9);
  }
});

test.each(['a.ogg', 'a.opus'])('a long loss in %s is a gap, and not a splice', async (name) => {
  const bytes = fs.readFileSync(encode(name, '', ['-stream_loop', '4', '-i', SPEECH]));
  spoil.zeros(bytes.subarray(bytes.length * 0.2, bytes.length * 0.7));
  const heard = await hear(bytes);
  expect(bestMatch(heard, 4 * seconds(original), { from: 1, slack: 0.02 })).toBeGreaterThan(0.9);
});

test.each(['mp3', 'pcm_s16le'])('AVI with %s keeps its times, whole or damaged', async (codec) => {
  const bytes = fs.readFileSync(
    encode('a.avi', `-ar 48000 -c:a ${codec}`, [...PICTURE, '-i', SPEECH]),
  );
  const clean = await hear(bytes);
  expect(bestMatch(clean, 0, { from: 4 })).toBeGreaterThan(0.9);
  expect(seconds(await hear(bytes.subarray(0, bytes.length * 0.8)))).toBeGreaterThan(4);
  spoil.zeros(bytes.subarray(bytes.length * 0.3, bytes.length * 0.5));
  const heard = await hear(bytes);
  expect(bestMatch(heard, 0, { from: 4.5, slack: 0.002, speech: clean })).toBeGreaterThan(0.9);
});

test('tags between segments of AAC take no time', async () => {
  const [plain, tagged] = [encode('a.aac'), encode('b.aac', '-write_id3v2 1')];
  const { length } = await hear(bytesOf(plain, plain, plain));
  expect(await hear(bytesOf(tagged, tagged, tagged))).toHaveLength(length);
});

test('bare frames that keep changing their sample rate are refused', async () => {
  const pair = ['32000', '48000'].map((rate) => encode(`${rate}.ac3`, `-ar ${rate} -t 0.2`));
  await expect(hear(Buffer.concat(Array(501).fill(bytesOf(...pair))))).rejects.toMatchObject(
    failure('ERR_LIMIT_EXCEEDED', /changes of format/),
  );
});

test('a gap in the second of two joined files is kept', async () => {
  const first = encode('1.mka', '-c:a pcm_s16le');
  const second = encode('2.mka', '-af asetpts=PTS+gte(T\\,1)*3/TB -c:a pcm_s16le');
  const heard = await hear(bytesOf(first, second));
  expect(bestMatch(heard, seconds(original) + 3, { from: 1.5 })).toBeGreaterThan(0.99);
});

test('sound that runs ahead of its clock is kept in step with it', async () => {
  const input = ['-stream_loop', '9', '-i', SPEECH];
  const heard = await hear(encode('a.mka', '-af asetpts=PTS*0.99 -c:a pcm_s16le', input));
  expect(Math.abs(seconds(heard) - 9.9 * seconds(original))).toBeLessThan(0.03);
});

test.each(['a.wav', 'a.mp3', 'a.flac', 'a.m4a'])(
  'opposed channels of %s do not cancel',
  async (name) => {
    const file = encode(name, '-ar 44100 -af pan=stereo|c0=c0|c1=-1*c0');
    expect(correlation(await hear(file), original)).toBeGreaterThan(0.95);
    expect(correlation(await hear(file, { channel: 1 }), original)).toBeLessThan(-0.95);
    await expect(hear(file, { channel: 2 })).rejects.toMatchObject(
      failure('ERR_INVALID_ARGUMENT', /^channel: .*channels 0 to 1/),
    );
  },
);

describe('tracks', () => {
  const twoTracks = (name, other, order, options = '') =>
    encode(name, `-map ${order[0]} -map ${order[1]} -ar 48000 ${options}`, [
      ...['-i', SPEECH, '-f', 'lavfi', '-t', '4', '-i', other],
    ]);

  test.each([
    ['a.ts', 'anullsrc', [0, 1]],
    ['a.ts', 'anullsrc', [1, 0]],
    ['a.mka', 'anoisesrc=color=brown:amplitude=0.02:seed=1', [1, 0]],
    ['a.m4a', 'sine=1000', [1, 0]],
  ])('speech in %s is chosen over %s, in the order %j', async (name, other, order) => {
    expect(bestMatch(await hear(twoTracks(name, other, order)), 0)).toBeGreaterThan(0.9);
  });

  test('the default track is chosen over other speech, and `track` over that', async () => {
    const input = ['-stream_loop', '3', '-i', SPEECH];
    const options = '-map 0 -map 0 -filter:a:0 areverse -disposition:0 0 -disposition:1 default';
    const file = encode('a.mka', `${options} -c:a flac`, input);
    expect(bestMatch(await hear(file), 0)).toBeGreaterThan(0.99);
    expect(bestMatch(await hear(file, { track: 0 }), 0)).toBeLessThan(0.5);
    await expect(hear(file, { track: 2 })).rejects.toMatchObject(
      failure('ERR_INVALID_ARGUMENT', /^track: .*tracks 0 to 1/),
    );
  });
});

test.each(['a.mp3', 'a.flac'])('%s can be read at its own rate', async (name) => {
  let length = 0;
  for await (const { samples, sampleRate } of readSound(encode(name, '-ar 22050'), undefined)) {
    expect(sampleRate).toBe(22050);
    length += samples.length;
  }
  expect(length / 22050).toBeCloseTo(seconds(original), 2);
});

test('an MP4 file comes from a stream, although its index is at the end', async () => {
  expect(correlation(await hear(fs.createReadStream(encode('a.m4a'))), original)).toBeGreaterThan(
    0.95,
  );
});

test('many calls start a few processes at a time, and a short one passes long ones', async () => {
  const [short, long] = [
    encode('a.ogg'),
    encode('b.flac', '', ['-stream_loop', '40', '-i', SPEECH]),
  ];
  const spawn = jest.spyOn(childProcess, 'spawn');
  const alive = () =>
    spawn.mock.results.filter(({ value }) => value.exitCode === null && !value.killed).length;
  const paused = Array.from({ length: 6 }, () => readSound(long, 16000));
  await Promise.all(paused.map((sound) => sound.next()));
  let most = 0;
  const watch = setInterval(() => (most = Math.max(most, alive())), 1);
  const heard = await Promise.all(Array.from({ length: 40 }, () => hear(short)));
  clearInterval(watch);
  await Promise.all(paused.map((sound) => sound.return()));
  expect([most <= 32, alive()]).toEqual([true, 0]);
  spawn.mockRestore();
  expect(new Set(heard.map(({ length }) => length)).size).toBe(1);
}, 120_000);

test.each([
  ['text', () => Buffer.from('Not sound at all.\n'.repeat(100)), /not an audio/],
  ['a silent film', () => encode('a.mkv', '-c:v ffv1', PICTURE), /no sound track/],
  [
    'an MP4 file without its index',
    () => fs.readFileSync(encode('a.m4a')).subarray(0, 9000),
    /damaged/,
  ],
  [
    'a playlist of other files',
    () => {
      encode('other.flac');
      fs.writeFileSync(at('list.wav'), 'ffconcat version 1.0\nfile other.flac\n');
      return at('list.wav');
    },
    /playlists are not followed/,
  ],
])('%s is refused', async (_, make, pattern) => {
  await expect(hear(make())).rejects.toMatchObject(failure('ERR_INVALID_AUDIO', pattern));
});
