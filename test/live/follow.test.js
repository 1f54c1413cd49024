// The model here is a stand-in: each frame's samples hold the number of a row of made-up logits.
const { getEventListeners } = require('node:events');
const { PassThrough } = require('node:stream');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { alignText } = require('../..');
const { follow } = require('../../dist/audio/follow');
const { addon } = require('../../dist/transcript/addon');
const { seeded } = require('../support/random');
const { babble, said, speak, VOCABULARY } = require('../text/speak');
const { compare, followInSteps, positionAt, quantile, shareWithin, wordsOf } = require('./support');

const [RATE, STRIDE] = [1000, 20];

function stage(speech) {
  const { logits, words } = speak(said(speech));
  const classes = VOCABULARY.length;
  const samples = Float32Array.from({ length: logits.dims[0] * STRIDE }, (_, at) =>
    Math.floor(at / STRIDE),
  );
  const windows = [];
  const model = {
    frameSeconds: 0.02,
    async emissions({ samples: window }) {
      const [first, frames] = [window[0], Math.floor(window.length / STRIDE)];
      windows.push([first, first + frames]);
      await nextTurn();
      return {
        data: logits.data.slice(first * classes, (first + frames) * classes),
        dims: [frames, classes],
        vocabulary: VOCABULARY,
        blank: 0,
        frameSeconds: 0.02,
        loudness: new Float32Array(0),
        spectrum: new Float32Array(0),
      };
    },
  };
  const start = (sound, text, options) =>
    follow(model, RATE, sound, text, { sampleRate: RATE, ...options });
  const run = (text, step = 0.5) =>
    followInSteps((sound) => start(sound, text), { samples, sampleRate: RATE }, step);
  return { logits, words, samples, windows, start, run };
}

async function collect(updates) {
  const all = [];
  for await (const update of updates) all.push(update);
  return all;
}

async function* piecesOf(samples, size) {
  for (let at = 0; at < samples.length; at += size) yield samples.subarray(at, at + size);
}

const sentences = babble(200, seeded(5));
const passage = (from, to) => sentences.slice(from, to).join(' ');
const count = (text) => text.split(' ').length;
const statuses = (updates) => wordsOf(updates).map(({ status }) => status);
const repeat = (status, text) => Array(count(text)).fill(status);

describe('a reading', () => {
  test('gives the words of a whole-file search, soon after each is said', async () => {
    const text = `${passage(0, 4)} — It cost $42, or so. ${passage(4, 8)}`;
    const { logits, run } = stage(text.replace('$42', 'forty two dollars'));
    const updates = await run(text, 0.2);
    const whole = await alignText(logits, text, { vocabulary: VOCABULARY });
    const fields = ({ text, charStart, status, heard, spoken, characters }) => [
      [text, charStart, status, heard, spoken],
      characters.map(({ start }) => start && expect.closeTo(start, 2)),
    ];
    expect(wordsOf(updates).map((word) => fields(word)[0])).toEqual(
      whole.words.map((word) => fields(word)[0]),
    );
    expect(wordsOf(updates).map(({ characters }) => characters.map(({ start }) => start))).toEqual(
      whole.words.map((word) => fields(word)[1]),
    );
    const { delays, positionErrors } = compare(updates, whole.words);
    expect(quantile(delays, 0.5)).toBeLessThan(0.6);
    expect(shareWithin(positionErrors, 1)).toBeGreaterThan(0.95);
  });

  test('that stops early leaves the rest unspoken', async () => {
    const updates = await stage(passage(0, 2)).run(passage(0, 50));
    expect(statuses(updates)).toEqual([
      ...repeat('aligned', passage(0, 2)),
      ...repeat('unspoken', passage(2, 50)),
    ]);
    expect(updates.at(-1).position).toBe(count(passage(0, 2)) - 1);
  });

  test('takes segments', async () => {
    const segments = [{ text: 'one two' }, { text: 'three' }];
    const words = wordsOf(await stage('one two three').run(segments));
    expect(words.map(({ text, charStart, status }) => [text, charStart, status])).toEqual([
      ['one', 0, 'aligned'],
      ['two', 4, 'aligned'],
      ['three', 8, 'aligned'],
    ]);
  });

  test.each([0, 5, 500])('of %i samples of silence leaves all unspoken', async (length) => {
    const { start, samples } = stage('_');
    const updates = await collect(start(piecesOf(samples.slice(0, length), 7), 'not said'));
    expect(statuses(updates)).toEqual(['unspoken', 'unspoken']);
  });

  test.each(['', '—'])('of the text %j ends', async (text) => {
    const updates = await stage('some speech that goes on for a while').run(text);
    expect(wordsOf(updates).map((word) => word.text)).toEqual(text ? [text] : []);
    expect(new Set(updates.map(({ position }) => position))).toEqual(new Set([0]));
  });
});

describe('a reader is found again within 3 s', () => {
  const [opening, rest] = [passage(0, 3), passage(3, 7)];
  const aside = 'excuse me would somebody please shut that window';

  test.each([
    ['a pause', '_ _ _'],
    ['a pause longer than what is remembered', '_ '.repeat(20)],
    ['an aside', aside],
    ['a long aside', `${aside} `.repeat(6)],
    ['a repeated word or two', opening.split(' ').slice(-2).join(' ')],
    ['a repeated passage', opening],
  ])('after %s', async (_, interruption) => {
    const { run, words } = stage(`${opening} ${interruption} ${rest}`);
    const updates = await run(`${opening} ${rest} ${passage(7, 99)}`);
    const resumed = words.slice(-count(rest));
    const found = wordsOf(updates).slice(count(opening), count(opening) + count(rest));
    found.forEach(({ start }, at) => expect(Math.abs(start - resumed[at].start)).toBeLessThan(0.1));
    const at = resumed.findIndex(({ start }) => start > resumed[0].start + 2.5);
    expect(Math.abs(positionAt(updates, resumed[at].end) - count(opening) - at)).toBeLessThan(2);
  });

  test.each([4, 10, 190])('after a skip to sentence %i', async (to) => {
    const { run, words } = stage(`${opening} ${passage(to, to + 4)}`);
    const updates = await run(passage(0, to + 4));
    expect(statuses(updates)).toEqual([
      ...repeat('aligned', opening),
      ...repeat('unspoken', passage(3, to)),
      ...repeat('aligned', passage(to, to + 4)),
    ]);
    const resumed = words.slice(count(opening));
    const at = resumed.findIndex(({ start }) => start > resumed[0].start + 2.5);
    const truth = count(passage(0, to)) + at;
    expect(Math.abs(positionAt(updates, resumed[at].end) - truth)).toBeLessThan(2);
  });

  test('and the position goes back with a repeat', async () => {
    const { run, words } = stage(`${passage(0, 5)} ${passage(0, 6)}`);
    const updates = await run(passage(0, 6));
    const { end } = words[count(passage(0, 5)) + 12];
    expect(Math.abs(positionAt(updates, end) - 12)).toBeLessThan(2);
    expect(statuses(updates)).toEqual(repeat('aligned', passage(0, 6)));
  });

  test('and a few words quoted from further on lose no text', async () => {
    const text = `${opening} ${rest} ${passage(7, 30)} The harbour master waved.`;
    const updates = await stage(`${opening} the harbour master ${rest}`).run(text);
    expect(statuses(updates).lastIndexOf('aligned')).toBe(count(`${opening} ${rest}`) - 1);
  });
});

test.each([
  ['once the reader is found again', passage(12, 14)],
  ['when the sound ends', ''],
])('a long passage that is badly heard is timed %s', async (_, rest) => {
  const next = seeded(1);
  const mumbled = passage(2, 12).replace(/[a-z]/g, (letter) =>
    next() < 0.42 ? next.pick('chjqwxy') : letter,
  );
  const { logits, run } = stage(`${passage(0, 2)} ${mumbled} ${rest}`);
  const text = `${passage(0, 12)} ${rest}`;
  const whole = await alignText(logits, text, { vocabulary: VOCABULARY });
  expect(shareWithin(compare(await run(text), whole.words).startErrors, 0.06)).toBeGreaterThan(0.9);
});

test.each([1, 2, 3, 4])('any wandering gives each word once, in order (%i)', async (seed) => {
  const next = seeded(seed);
  const words = passage(0, 30).split(' ');
  const parts = Array.from({ length: 8 }, () => {
    const from = next.int(0, words.length);
    return [...words.slice(from, from + next.int(1, 15)), next.pick(['', '_', 'well um'])];
  });
  const { start, samples } = stage(parts.flat().join(' '));
  const sound = { samples: samples.subarray(0, -next.int(1, 600)), sampleRate: RATE };
  const step = next.pick([0.2, 0.5, 3]);
  const updates = await followInSteps((pieces) => start(pieces, words.join(' ')), sound, step);
  expect(wordsOf(updates).map(({ text }) => text)).toEqual(words);
  const times = wordsOf(updates).flatMap(({ start, end }) => (start === null ? [] : [start, end]));
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(updates.every(({ position }) => position in words)).toBe(true);
});

describe('work', () => {
  afterEach(() => jest.restoreAllMocks());

  test('for a step is bounded, on the text and off it', async () => {
    const searches = jest.spyOn(addon.alignScript, 'start');
    const held = jest.spyOn(addon, 'holdEmissions');
    const { run, windows } = stage(`${passage(0, 8)} ${'quite otherwise _ '.repeat(12)}`);
    await run(passage(0, 200));
    const most = (values) => Math.max(...values);
    expect(most(windows.map(([first, end]) => end - first))).toBeLessThan(100);
    // When the sound has ended, the speech that found no place is searched once more as a whole.
    const steps = (spy) => spy.mock.calls.slice(0, -1);
    expect(most(steps(held).map(([{ frames }]) => frames))).toBeLessThan(800);
    expect(most(steps(searches).map(([{ script }]) => script.tokens.length))).toBeLessThan(900);
  });

  test('that has fallen behind takes larger steps, and drops no sound', async () => {
    const { start, samples, words } = stage([0, 40, 80].map((at) => passage(at, at + 3)).join(' '));
    const updates = await collect(start(piecesOf(samples, 33), passage(0, 90)));
    const timed = wordsOf(updates).filter(({ start }) => start !== null);
    expect(timed).toHaveLength(words.length);
    expect(updates.length).toBeLessThan(samples.length / RATE);
    timed.forEach(({ start }, at) => expect(Math.abs(start - words[at].start)).toBeLessThan(0.1));
  });

  test('for a consumer that waits reads only so far ahead', async () => {
    let given = 0;
    async function* endless() {
      for (; ; given += 100) yield new Float32Array(100);
    }
    const updates = stage('_ '.repeat(20)).start(endless(), 'text')[Symbol.asyncIterator]();
    await updates.next();
    for (let turn = 0; turn < 100; turn++) await nextTurn();
    expect(given).toBeLessThan(20 * RATE);
    await updates.return();
  });
});

describe('the source is closed', () => {
  const text = passage(0, 3);
  const stalledNodeStream = (piece) => {
    const sound = new PassThrough({ objectMode: true });
    sound.write(piece);
    return { sound, isClosed: () => sound.destroyed };
  };
  const stalledWebStream = (piece) => {
    const cancel = jest.fn();
    const sound = new ReadableStream({ start: (queue) => queue.enqueue(piece), cancel });
    return { sound, isClosed: () => cancel.mock.calls.length === 1 };
  };
  const stalledIterator = (piece) => {
    const next = jest.fn(() => new Promise(() => {})).mockResolvedValueOnce({ value: piece });
    const iterator = { next, return: jest.fn(), [Symbol.asyncIterator]: () => iterator };
    return { sound: iterator, isClosed: () => iterator.return.mock.calls.length === 1 };
  };

  describe.each([stalledNodeStream, stalledWebStream, stalledIterator])('%p', (open) => {
    test.each(['a break', 'an abort while waiting', 'an abort between updates'])(
      'by %s',
      async (way) => {
        const { start, samples } = stage(text);
        const { sound, isClosed } = open(samples.subarray(0, 1000));
        const controller = new AbortController();
        const updates = start(sound, text, { signal: controller.signal })[Symbol.asyncIterator]();
        await updates.next();
        const waiting = way === 'an abort while waiting' ? updates.next() : undefined;
        waiting?.catch(() => {});
        if (way === 'a break') await updates.return();
        else controller.abort('enough');
        await nextTurn();
        expect(isClosed()).toBe(true);
        expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
        if (way !== 'a break') await expect(waiting ?? updates.next()).rejects.toBe('enough');
      },
    );
  });

  test('by the disposal of the aligner, though the source has stalled', async () => {
    const { start, samples } = stage(text);
    const { sound, isClosed } = stalledIterator(samples.subarray(0, 1000));
    const disposal = new AbortController();
    const updates = start(sound, text, { disposal: disposal.signal })[Symbol.asyncIterator]();
    await updates.next();
    const waiting = updates.next();
    await nextTurn();
    disposal.abort('disposed');
    await expect(waiting).rejects.toBe('disposed');
    expect([isClosed(), getEventListeners(disposal.signal, 'abort')]).toEqual([true, []]);
  });

  test('by a signal that was aborted before', async () => {
    const { sound, isClosed } = stalledIterator(new Float32Array(1));
    const updates = stage(text).start(sound, text, { signal: AbortSignal.abort('early') });
    await expect(collect(updates)).rejects.toBe('early');
    expect(isClosed()).toBe(true);
  });

  test.each([
    [Buffer.alloc(4), /sound.*Float32Array or an Int16Array/],
    [Float32Array.of(0, NaN), /NaN or infinite/],
  ])('by the bad piece %p', async (piece, message) => {
    const { sound, isClosed } = stalledIterator(piece);
    await expect(collect(stage(text).start(sound, text))).rejects.toMatchObject({
      code: 'ERR_INVALID_AUDIO',
      message: expect.stringMatching(message),
    });
    expect(isClosed()).toBe(true);
  });
});

test("a source's error comes after the words that were heard before it", async () => {
  const text = passage(0, 1);
  const { start, samples } = stage(`${text} _`);
  const error = new Error('unplugged');
  async function* failing() {
    yield samples;
    throw error;
  }
  const updates = [];
  const reading = (async () => {
    for await (const update of start(failing(), text)) updates.push(update);
  })();
  await expect(reading).rejects.toBe(error);
  expect(statuses(updates)).toEqual(repeat('aligned', text));
});

test('bad arguments are named at once', () => {
  const { start, samples } = stage('a');
  expect(() => start(samples, 'a')).toThrow(/sound.*async iterable/);
  expect(() => start(piecesOf(samples, 9), 'a', { sampleRate: undefined })).toThrow(/sampleRate/);
});
