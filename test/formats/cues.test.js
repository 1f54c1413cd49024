const { toCues } = require('../../dist');
const { seeded } = require('../support/random');
const { align, speak } = require('../text/speak');
const { transcriptOf } = require('./transcripts');

const lineText = (line) => line.map((w, at) => (at && w.spaceBefore ? ' ' : '') + w.text).join('');
const cueTexts = (script, options, layout) =>
  toCues(transcriptOf(script, layout), options).map(({ lines }) => lines.map(lineText).join('\n'));

test('a sentence ends a cue', () => {
  expect(cueTexts('Yes. | I think so.')).toEqual(['Yes.', 'I think so.']);
});

test('a long sentence breaks at its clauses, and not where a line is full', () => {
  const script =
    'When the ferry had left the harbour behind it, the captain came down from the bridge and asked for tea.';
  expect(cueTexts(script)).toEqual([
    'When the ferry had left\nthe harbour behind it,',
    'the captain came down from the bridge\nand asked for tea.',
  ]);
});

test('with no punctuation, a short pause chooses the break and a long one forces it', () => {
  const oneLine = { maxLines: 1, maxLineLength: 30 };
  expect(cueTexts('one two three four five +0.4 six seven eight nine', oneLine)).toEqual([
    'one two three four five',
    'six seven eight nine',
  ]);
  expect(cueTexts('so +1.2 be it')).toEqual(['so', 'be it']);
});

test('a cue may end at a dash that has no spaces', async () => {
  const speech = speak('belted round by reefs trade surrounds it');
  const transcript = await align(speech, 'belted round by reefs—trade surrounds it');
  const texts = (options) => toCues(transcript, options).map(({ lines }) => lineText(lines[0]));
  expect(texts({ maxLines: 1, maxLineLength: 28 })).toEqual([
    'belted round by reefs—',
    'trade surrounds it',
  ]);
  expect(texts()).toEqual([transcript.text]);
});

test('a lingering word neither unbalances the lines nor leaves its clause', () => {
  expect(cueTexts('But thou +0.3 contracted to thine own bright eyes,')).toEqual([
    'But thou contracted\nto thine own bright eyes,',
  ]);
  const verse =
    "Thy self thy foe, to thy sweet self too cruel: Thou +0.5 that art now the world's fresh ornament,";
  expect(cueTexts(verse).at(-1)).toMatch(/^Thou that/);
});

test('in any language, a line does not end with a short word if it need not', () => {
  expect(cueTexts('Hai installato ed eseguito con successo il nuovo programma')).toEqual([
    'Hai installato ed eseguito\ncon successo il nuovo programma',
  ]);
});

test('a title stays with its name', () => {
  expect(cueTexts('Please go ask Mr. Jones right now', { maxLineLength: 22 })).toEqual([
    'Please go ask\nMr. Jones right now',
  ]);
});

test('labels and asides stay, and unread text goes', () => {
  const script =
    '~All ~rights ~reserved. | ~ANN: Well ~— ~(coughs ~for ~a ~long ~time) yes. | We ~never ~read ~this ~clause left.';
  expect(cueTexts(script, { maxLineLength: 80 })).toEqual([
    'ANN: Well — (coughs for a long time) yes.',
    'We left.',
  ]);
});

test('Chinese gets no spaces, and its characters take two columns', () => {
  const cues = cueTexts(
    '今天 天气 很好， 我们 出去 散步。',
    { maxLineLength: 16 },
    { separator: '' },
  );
  expect(cues).toEqual(['今天天气很好，\n我们出去散步。']);
});

test('a brief cue is held, but not into the next', () => {
  const cues = toCues(transcriptOf('No. | +0.1 Why? | +5 So.'));
  expect(cues.map(({ start, end }) => [start, +end.toFixed(3)])).toEqual([
    [0, 0.4],
    [0.4, 1.2],
    [5.7, 6.5],
  ]);
});

test('any text keeps every word, in order, within the limits', () => {
  const random = seeded(5);
  const token = () =>
    random.pick(['', '', '', '', '', '', '', '+0.5 ', '+3 ', '| ']) +
    'w'.repeat(random.int(1, 14)) +
    random.pick(['', '', '', ',']);
  for (let round = 0; round < 300; round++) {
    const script = Array.from({ length: random.int(0, 80) }, token).join(' ');
    const transcript = transcriptOf(script, { wordSeconds: random.pick([0.05, 0.3, 1.5]) });
    const limits = {
      maxLineLength: random.int(8, 50),
      maxLines: random.int(1, 3),
      maxDuration: random.int(1, 8),
    };
    const cues = toCues(transcript, limits);
    const shown = cues.flatMap(({ lines }) => lines.flat().map(({ text }) => text));
    expect(shown).toEqual(transcript.words.map(({ text }) => text));
    const faults = cues.filter(({ start, end, lines }, at) => {
      const words = lines.flat();
      return (
        lines.length > limits.maxLines ||
        lines.some((line) => line.length > 1 && lineText(line).length > limits.maxLineLength) ||
        (words.length > 1 && end - start > limits.maxDuration + 1e-9) ||
        start !== words[0].start ||
        end < words.at(-1).end ||
        end > (cues[at + 1]?.start ?? Infinity)
      );
    });
    expect(faults).toEqual([]);
  }
});

test.each([{ maxLines: 0 }, { maxLines: 1.5 }, { maxLineLength: '40' }, { maxDuration: NaN }])(
  'refuses %p',
  (options) => {
    expect(() => toCues(transcriptOf('Hi.'), options)).toThrow(`${Object.keys(options)}: expected`);
  },
);
