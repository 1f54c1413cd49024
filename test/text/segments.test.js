const { alignText, toAss, toCtm, toCues, toLrc, toTextGrid, toVtt } = require('../..');
const { alignAudio } = require('../../dist/audio/align-audio');
const { seeded } = require('../support/random');
const { align, babble, covers, said, speak } = require('./speak');

/** Speech of some lines with pauses between them, and a right segment for each line. */
function perform(lines) {
  const speech = speak(lines.map(said).join(' _ '));
  let taken = 0;
  const segments = lines.map((text) => {
    const count = said(text).trim().split(' ').length;
    const words = speech.words.slice(taken, (taken += count));
    return { text, start: words[0].start, end: words.at(-1).end };
  });
  return { speech, segments };
}

async function alignSegments({ logits, vocabulary }, segments, options) {
  const transcript = await alignText(logits, segments, { vocabulary, ...options });
  const { text, words, sentences, extraSpeech } = transcript;
  const spans = [...words, ...extraSpeech].filter(({ start }) => start !== null);
  spans.sort((a, b) => a.start - b.start);
  expect(spans.filter((span, at) => span.end > spans[at + 1]?.start)).toEqual([]);
  const pieces = [...sentences, ...words, ...words.flatMap(({ characters }) => characters)];
  expect(pieces.filter((one) => one.text !== text.slice(one.charStart, one.charEnd))).toEqual([]);
  for (const { start, wordStart, wordEnd } of sentences) {
    const first = words.slice(wordStart, wordEnd).find((word) => word.start !== null);
    expect(start).toBe(first?.start ?? null);
  }
  return transcript;
}

const isSpoken = ({ words }, { wordStart, wordEnd }) =>
  words.slice(wordStart, wordEnd).some(({ start }) => start !== null);
const moved = (segments, move) =>
  segments.map((one) => ({ ...one, start: move(one.start, one), end: move(one.end, one) }));

const CLOCKS = {
  right: (time) => time,
  offset: (time) => time + 3600,
  drifting: (time) => (time * 25) / 23.976 + 2,
  'with a break': (time, { start }) => time + (start > 60 ? 90 : 0),
};

/** An aligner that hears one of `sides` in each channel. */
const alignerOf = (sides) => ({
  emissions: async (_, { channel }) => ({
    ...sides[channel].logits,
    vocabulary: sides[0].vocabulary,
  }),
  alignEmissions: alignText,
});

test('segments get the times of the plain text, and keep their other fields', async () => {
  const { speech, segments } = perform(['The ferry leaves at dawn,', 'rain or shine.']);
  const given = segments.map(({ text }, id) => ({ id, text: ` ${text}`, tags: { a: [id] } }));
  const transcript = await alignSegments(speech, Object.freeze(given.map(Object.freeze)));
  const { words } = await align(speech, transcript.text);
  expect(transcript.words).toEqual(words);
  expect(transcript.segments).toEqual(
    [
      { ...given[0], start: words[0].start, end: words[4].end, wordStart: 0, wordEnd: 5 },
      { ...given[1], start: words[5].start, end: words[7].end, wordStart: 5, wordEnd: 8 },
    ].map((segment) => ({ ...segment, confirmed: true, confidence: expect.closeTo(1, 1) })),
  );
});

test('the caller may reuse the emissions at once', async () => {
  const { speech, segments } = perform([
    'Good morning to you.',
    'Once more now.',
    'Once more now.',
  ]);
  const given = [segments[0], segments[2]];
  const expected = await alignSegments(speech, given);
  const pending = alignSegments(speech, given);
  speech.logits.data.fill(0);
  expect(await pending).toEqual(expected);
});

describe.each(Object.entries(CLOCKS))('with old times that are %s', (_, clock) => {
  const lines = babble(40, seeded(3));

  test('a line that is said three times takes the speech of its old time', async () => {
    const line = 'Please hold the line.';
    const { speech, segments } = perform(lines.toSpliced(10, 0, line, line, line));
    for (const take of [10, 11, 12]) {
      const kept = segments.filter((one, at) => one.text !== line || at === take);
      const transcript = await alignSegments(speech, moved(kept, clock));
      expect(kept.filter((one, at) => !covers(transcript.segments[at], one))).toEqual([]);
      const others = [10, 11, 12].filter((at) => at !== take).map((at) => segments[at]);
      const isExtra = (one) =>
        transcript.extraSpeech.some(({ start, end }) => start < one.end && end > one.start);
      expect([...others, segments[take]].map(isExtra)).toEqual([true, true, false]);
    }
  });

  test('of a repeated segment, only the one at the time of the speech is spoken', async () => {
    const { speech, segments } = perform(lines);
    const { text, start, end } = segments[8];
    const before = { text, start: start - 0.9, end: start - 0.1 };
    const after = { text, start: end + 0.1, end: end + 0.9 };
    const given = segments.toSpliced(8, 1, before, segments[8], after);
    const transcript = await alignSegments(speech, moved(given, clock));
    const results = transcript.segments.slice(8, 11);
    expect(results.map((one) => isSpoken(transcript, one))).toEqual([false, true, false]);
    expect(results.map(({ confirmed }) => confirmed)).toEqual([false, true, false]);
    expect([results[0].confidence, covers(results[2], after)]).toEqual([0, true]);
  });

  test('a segment in other words is placed by its neighbours', async () => {
    const { speech, segments } = perform(lines);
    const given = segments.map((one, at) => (at % 3 ? one : { ...one, text: 'Why, which chair?' }));
    const transcript = await alignSegments(speech, moved(given, clock));
    expect(segments.filter((one, at) => !covers(transcript.segments[at], one))).toEqual([]);
    expect(transcript.segments.map(({ confirmed }) => confirmed)).toEqual(
      segments.map((_, at) => at % 3 > 0),
    );
  });
});

test('a lone segment chooses between two takes', async () => {
  const { speech, segments } = perform(['Take it from the top.', 'Take it from the top.']);
  for (const take of segments) {
    expect(covers((await alignSegments(speech, [take])).segments[0], take)).toBe(true);
  }
});

test.each([
  ['all zero', () => 0],
  ['shuffled', (time, { start }) => ((start * 7919) % 97) + time - start],
])('old times that are %s change no word', async (_, clock) => {
  const { speech, segments } = perform(babble(20, seeded(4)));
  const transcript = await alignSegments(speech, moved(segments, clock));
  expect(transcript.words).toEqual((await align(speech, transcript.text)).words);
});

test.each([
  ['with times', (one) => one],
  ['without', ({ text }) => ({ text })],
])('an invented segment takes no word from its neighbour, %s', async (_, shape) => {
  const { speech, segments } = perform(['That is all from me.', 'Very many thanks']);
  const { end } = segments[1];
  const given = [...segments, { text: 'Thanks for watching!', start: end, end: end + 1 }].map(
    shape,
  );
  const transcript = await alignSegments(speech, given);
  expect(covers(transcript.segments[1], segments[1])).toBe(true);
  expect(isSpoken(transcript, transcript.segments[2])).toBe(false);
  expect('start' in transcript.segments[2]).toBe('start' in given[2]);
});

test('a short invented segment is in no cue', async () => {
  const given = ['so we went down', 'bye', 'to the shore.'].map((text) => ({ text }));
  const transcript = await alignSegments(speak('so we went down to the shore'), given);
  const shown = toCues(transcript, { keepLines: false }).flatMap(({ lines }) => lines.flat());
  expect(shown.map(({ text }) => text).join(' ')).toBe('so we went down to the shore.');
});

test('strict mode times every segment', async () => {
  const { speech, segments } = perform(['Good morning to you.', 'And good night.']);
  const given = segments.toSpliced(1, 0, { text: 'Oh', start: 50, end: 51 });
  const { words } = await alignSegments(speech, given, { strict: true });
  expect(words.filter(({ start }) => start === null)).toEqual([]);
});

test('no sentence, cue or word spans two speakers', async () => {
  const given = [
    { text: 'so we went', speaker: 'A' },
    { text: 'to the', speaker: 'A' },
    { text: 'Listen:', speaker: 'B' },
    { text: 'no we ne-', speaker: 'A' },
    { text: 'ver did.', speaker: 'A' },
  ];
  const transcript = await alignSegments(speak('so we went to the listen no we ne ver did'), given);
  const cues = toCues(transcript, { keepLines: false });
  expect(
    cues.map(({ lines }) =>
      lines
        .flat()
        .map(({ text }) => text)
        .join(' '),
    ),
  ).toEqual(['so we went to the', 'Listen:', 'no we ne-', 'ver did.']);
});

test('each speaker of a call is heard on their own channel', async () => {
  const sides = [speak('hello who is there _ _ _ good bye then'), speak('_ it is only me again')];
  const aligner = alignerOf(sides);
  const given = [
    { text: 'Hello, who is there', channel: 0 },
    { text: 'it is only me again.', channel: 1 },
    { text: 'Good bye then.' },
  ];
  const merged = await alignAudio(aligner, 'call.wav', given, { channel: 0 });
  const spoken = sides[0].words.toSpliced(4, 0, ...sides[1].words);
  expect(merged.words.map((word, at) => covers(word, spoken[at]))).not.toContain(false);
  const textsOf = (runs) =>
    runs.map(({ wordStart, wordEnd }) =>
      merged.text.slice(merged.words[wordStart].charStart, merged.words[wordEnd - 1].charEnd),
    );
  expect(textsOf(merged.segments)).toEqual(given.map(({ text }) => text));
  expect(textsOf(merged.sentences)).toEqual(given.map(({ text }) => text));
  expect(merged.segments[1].start).toBeLessThan(merged.segments[0].end);

  expect(
    toCtm(merged)
      .match(/(?<=^audio )\d/gm)
      .join(''),
  ).toBe('111111122222');
  expect(toTextGrid(merged)).toMatch(/"words, channel 1"[^]*text = "again\."/);
});

test('no segments, and segments with no words, are no fault', async () => {
  const speech = speak('hello there');
  expect((await alignSegments(speech, [])).segments).toEqual([]);
  const { segments } = await alignSegments(speech, [
    { text: '' },
    { text: 'Hello there', start: null },
  ]);
  expect(segments.map(({ wordStart, wordEnd }) => [wordStart, wordEnd])).toEqual([
    [0, 0],
    [0, 2],
  ]);
});

test.each([
  [['hello'], 'text[0]: expected a segment with a text'],
  [[{ text: 'a' }, null], 'text[1]: expected a segment with a text'],
  [[{ text: 'a', start: '0:01' }], 'text[0].start: expected seconds'],
  [[{ text: 'a', end: NaN }], 'text[0].end: expected seconds'],
  [{ segments: [] }, 'text: expected a string or a list of segments'],
])('refuses %j', async (text, message) => {
  const { logits, vocabulary } = speak('a');
  await expect(alignText(logits, text, { vocabulary })).rejects.toMatchObject({
    code: 'ERR_INVALID_TEXT',
    message: expect.stringContaining(message),
  });
});

test.each([
  ['0', '1'],
  ['Left', 'right'],
])('channels may be named %j and %j', async (...names) => {
  const sides = [speak('hello who is there'), speak('it is only me')];
  const aligner = alignerOf(sides);
  const given = ['Hello, who is there?', 'It is only me.'].map((text, at) => ({
    text,
    channel: names[at],
  }));
  const merged = await alignAudio(aligner, 'call.wav', given, {});
  expect(merged.segments).toMatchObject(names.map((channel) => ({ channel, confirmed: true })));
  expect(
    toCtm(merged)
      .match(/(?<=^audio )\d/gm)
      .join(''),
  ).toBe('11112222');
});

describe('subtitles of segments', () => {
  const textsOf = (transcript) =>
    toCues(transcript).map(({ lines }) =>
      lines
        .flat()
        .map(({ text }) => text)
        .join(' '),
    );
  const cuesOf = async (texts) =>
    textsOf(
      await alignSegments(
        speak(said(texts.join(' '))),
        texts.map((text) => ({ text })),
      ),
    );

  test('do not break where Whisper cut a sentence, and keep the lines of a song', async () => {
    expect(
      await cuesOf([' Yes. We live at the', ' end of the bay. It is a small', ' town.']),
    ).toEqual(['Yes.', 'We live at the end of the bay.', 'It is a small town.']);
    const song = ['we sail at dawn', 'and you stay', 'by the sea'];
    expect(await cuesOf(song)).toEqual(song);
  });

  const lines = babble(6, seeded(3));
  const withThird = async (text) => {
    const { speech, segments } = perform(lines);
    const transcript = await alignSegments(speech, segments.with(2, { ...segments[2], text }));
    return { transcript, third: segments[2] };
  };

  test('show a segment in other words over its speech', async () => {
    const text = 'Why, which chair shall we choose?';
    const { transcript, third } = await withThird(text);
    expect(transcript.segments[2].confirmed).toBe(false);
    expect(textsOf(transcript)).toEqual(lines.with(2, text));
    expect(covers(toCues(transcript)[2], third)).toBe(true);
    expect(toLrc(transcript, { wordTimes: false })).toContain(text);
  });

  test.each([
    ['a loop', lines[1]],
    ['a text far shorter than the speech', 'Why?'],
  ])('leave out %s', async (_, text) => {
    expect(textsOf((await withThird(text)).transcript)).toEqual(lines.toSpliced(2, 1));
  });

  test('name the speaker in WebVTT and ASS, as text', async () => {
    const given = [
      { text: 'Hello there.', speaker: 'Lee, <Ann>\n' },
      { text: 'Good day.', speaker: 0 },
    ];
    const transcript = await alignSegments(speak('hello there good day'), given);
    const vtt = toVtt(transcript, { wordTimes: false });
    expect(vtt.match(/^<.*/gm)).toEqual(['<v Lee, &lt;Ann&gt;>Hello there.', '<v 0>Good day.']);
    expect(toAss(transcript).match(/(?<=^Dialogue.*Default,)[^,]*/gm)).toEqual(['Lee; <Ann>', '0']);
  });
});
