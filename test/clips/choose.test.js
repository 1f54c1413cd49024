const { alignText, chooseClips } = require('../..');
const { seeded } = require('../support/random');
const { align, babble, said, speak } = require('../text/speak');

const ANY_LENGTH = { minSeconds: 0 };

async function choose(speech, text, options = ANY_LENGTH) {
  const { logits, vocabulary } = speak(`_ ${speech} _`);
  return chooseClips(await alignText(logits, text, { vocabulary }), options);
}
const textsOf = (pieces) => pieces.map(({ text }) => text);
const reasonsOf = ({ leftOut }) => leftOut.map(({ faults }) => faults.map(({ reason }) => reason));

/** A transcript of one sentence, from `[start, end, confidence]` for each word. */
function transcriptOf(times, duration = times.at(-1)[1] + 1) {
  const words = times.map(([start, end, confidence = 1], at) => ({
    ...{ text: 'a', spoken: 'a', heard: 'A', charStart: 2 * at, charEnd: 2 * at + 1 },
    ...{ status: 'aligned', start, end, confidence },
  }));
  const text = 'a '.repeat(words.length);
  const sentences = [{ charStart: 0, charEnd: text.length, confidence: 1 }];
  return { text, words, sentences, extraSpeech: [], duration };
}

describe('text', () => {
  test('a clip has what was written, on one line, and what was said', async () => {
    const { clips } = await choose(
      'all forty two passengers came royal stuff',
      'All 42 passen-\ngers\n came—royal — stuff!',
    );
    expect(clips).toMatchObject([
      {
        text: 'All 42 passengers came—royal — stuff!',
        spoken: 'All forty two passengers came royal stuff',
      },
    ]);
  });

  test('a script without spaces gets none', () => {
    const transcript = transcriptOf([
      [1, 2],
      [2, 3],
    ]);
    Object.assign(transcript.words[0], { text: '你好', spoken: '你好', charEnd: 2 });
    Object.assign(transcript.words[1], { text: '世界。', spoken: '世界' });
    expect(chooseClips(transcript).clips).toMatchObject([
      { text: '你好世界。', spoken: '你好世界' },
    ]);
  });

  test("a speaker's label and an aside cost nothing, and are not in the text", async () => {
    const { clips } = await choose(
      'the ferry leaves at dawn _ we shall be there',
      'ANNA: The ferry leaves [coughs] at dawn.\nBEN: We shall be there.',
    );
    expect(textsOf(clips)).toEqual(['The ferry leaves at dawn.', 'We shall be there.']);
  });
});

describe('what is left out', () => {
  const SPEECH = 'when the night came _ the dark ship sailed _ far from the harbour';
  const around = ['When the night came,', 'far from the harbour.'];

  test.each([
    ['the park ship sailed', { reason: 'differs', word: 'park', heard: 'DARK' }],
    ['the dark wooden ship sailed', { reason: 'unspoken', word: 'wooden' }],
    ['the ship sailed', { reason: 'extra speech', heard: 'DARK' }],
  ])('"%s" costs its own phrase alone', async (phrase, fault) => {
    const { clips, leftOut } = await choose(SPEECH, `${around[0]} ${phrase} ${around[1]}`);
    expect(textsOf(clips)).toEqual(around);
    expect(leftOut).toMatchObject([{ text: phrase, faults: [fault] }]);
  });

  test('a word with a like sound in place of the right one', async () => {
    const choice = await choose('the ship lay in the harbour', 'The ship lay on the harbour.');
    expect(reasonsOf(choice)).toEqual([['differs']]);
  });

  test('an estimated word', () => {
    const transcript = transcriptOf([[1, 4]]);
    Object.assign(transcript.words[0], { status: 'estimated', spoken: null });
    expect(reasonsOf(chooseClips(transcript))).toEqual([['estimated']]);
  });

  test('both sides of a pause in which a word is missing', async () => {
    const { clips } = await choose(
      SPEECH,
      'When the night came, suddenly the dark ship sailed far from the harbour.',
    );
    expect(textsOf(clips)).toEqual([around[1]]);
  });

  test('sentences that nobody says, which no clip spans', async () => {
    const { clips, leftOut } = await choose(
      'the ferry leaves at dawn _ we shall be there',
      'The ferry leaves at dawn. Nobody reads this. Nor this. We shall be there.',
    );
    expect(textsOf(clips)).toEqual(['The ferry leaves at dawn.', 'We shall be there.']);
    expect(leftOut).toEqual([
      {
        start: null,
        end: null,
        text: 'Nobody reads this. Nor this.',
        faults: [{ reason: 'unspoken' }],
      },
    ]);
  });

  test('speech that touches an end of the recording, or fits no clip', () => {
    const times = [[0, 3], [4, 20], [23, 24], [27, 30]]; // prettier-ignore
    const choice = chooseClips(transcriptOf(times, 30));
    expect(reasonsOf(choice)).toEqual([['cut off'], ['too long'], ['too short'], ['cut off']]);
  });
});

describe('cuts', () => {
  test('a margin takes at most half of a pause', () => {
    const times = [[1, 4], [4.2, 5, 0.1]]; // prettier-ignore
    expect(chooseClips(transcriptOf(times)).clips).toMatchObject([{ start: 0.8, end: 4.1 }]);
  });

  test('a sentence stays whole if it fits, and is otherwise cut at its punctuation', async () => {
    const speech = 'when the night came _ the dark ship _ sailed from the harbour';
    const text = 'When the night came, the dark ship sailed from the harbour.';
    const [whole] = (await choose(speech, text)).clips;
    expect(whole.text).toBe(text);
    const maxSeconds = whole.end - whole.start - 0.1;
    expect(textsOf((await choose(speech, text, { minSeconds: 0, maxSeconds })).clips)).toEqual([
      'When the night came,',
      'the dark ship sailed from the harbour.',
    ]);
  });

  test('they keep as much speech as trying every grouping does', () => {
    const next = seeded(5);
    for (let round = 0; round < 200; round++) {
      let time = 0;
      const times = Array.from({ length: 9 }, () => [
        (time += 0.5),
        (time += next.int(1, 8) / 2),
        next() < 0.15 ? 0 : 1,
      ]);
      const limits = { minSeconds: next.int(1, 5), maxSeconds: next.int(5, 8) };
      const speechIn = (run) => run.reduce((sum, [start, end]) => sum + end - start, 0);
      const most = (rest) => {
        const totals = rest.map((last, at) => {
          const [run, seconds] = [rest.slice(0, at + 1), last[1] - rest[0][0] + 0.4];
          const fits = seconds >= limits.minSeconds && seconds <= limits.maxSeconds;
          const isKept = fits && run.every(([, , confidence]) => confidence);
          return (isKept ? speechIn(run) : 0) + most(rest.slice(at + 1));
        });
        return Math.max(0, ...totals);
      };
      const { clips } = chooseClips(transcriptOf(times), limits);
      const kept = times.filter(([from]) =>
        clips.some(({ start, end }) => start < from && from < end),
      );
      expect(speechIn(kept)).toBe(most(times));
    }
  });

  test.each([1, 2, 3, 4, 5])(
    'each clip holds just the speech of its text (seed %i)',
    async (seed) => {
      const next = seeded(seed);
      const sentences = babble(40, next);
      const spoken = said(sentences.join(' _ ')).trim().split(' ');
      const slips = [() => '', (word) => `${word} jowl`, () => 'quench', (word) => `${word} _`];
      const speech = spoken.map((word) => (next() < 0.06 ? next.pick(slips)(word) : word));
      const sound = speak(speech.join(' '), { seed });
      const transcript = await align(sound, sentences.join(' '));
      const { clips } = chooseClips(transcript, { minSeconds: 1, maxSeconds: 6 });
      expect(clips.length).toBeGreaterThan(10);
      clips.forEach(({ start, end, spoken }, at) => {
        const touched = sound.words.filter((word) => word.end > start && word.start < end);
        expect(textsOf(touched).join(' ')).toBe(spoken);
        expect(touched[0].start > start && touched.at(-1).end < end).toBe(true);
        expect(end - start >= 0.999 && end - start <= 6.001).toBe(true);
        expect(start).toBeGreaterThanOrEqual(clips[at - 1]?.end ?? 0);
      });
      const reloaded = JSON.parse(JSON.stringify(transcript));
      expect(chooseClips(reloaded, { minSeconds: 1, maxSeconds: 6 }).clips).toEqual(clips);
    },
  );
});

test.each([
  [{ minSeconds: 20 }, /^minSeconds: expected a number from 0 to 15/],
  [{ maxSeconds: 0 }, /^maxSeconds/],
  [{ maxSeconds: Infinity }, /^maxSeconds/],
  [5, /^options/],
])('refuses %j', (options, message) => {
  expect(() => chooseClips(transcriptOf([[1, 4]]), options)).toThrow(message);
});

test('refuses a stored transcript that does not tell what was spoken', () => {
  const transcript = transcriptOf([[1, 4]]);
  delete transcript.words[0].spoken;
  expect(() => chooseClips(transcript)).toThrow(/Align the recording again/);
});

describe('a clip has one speaker', () => {
  const SPEECH = 'is it far _ not at all _ we shall see';
  const JOINED = { minSeconds: 2.5 };

  test('by the segments, which name it', async () => {
    const segments = [
      { text: 'Is it far?', speaker: 'Ann' },
      { text: 'Not at all.', speaker: 'Ben' },
      { text: 'We shall see.', speaker: 'Ben' },
    ];
    const choice = await choose(SPEECH, segments, JOINED);
    expect(choice.clips).toMatchObject([{ text: 'Not at all. We shall see.', speaker: 'Ben' }]);
    expect(reasonsOf(choice)).toEqual([['too short']]);
  });

  test.each(['BEN:', '>>', '-'])('by the mark %s in the text', async (mark) => {
    const { clips } = await choose(SPEECH, `Is it far?\n${mark} Not at all. We shall see.`, JOINED);
    expect(clips.map(({ spoken }) => spoken)).toEqual(['Not at all We shall see']);
  });

  test('even where the next one answers with no pause', async () => {
    const segments = ['Is it far?', 'Not at all.'].map((text, speaker) => ({ text, speaker }));
    const choice = await choose('is it far not at all', segments);
    expect([choice.clips, reasonsOf(choice)]).toEqual([[], [['two speakers']]]);
  });
});
