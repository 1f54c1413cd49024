const { alignText, parseSubtitles, toSrt, toVtt } = require('../..');
const { timestamp } = require('../../dist/formats/times');
const { seeded } = require('../support/random');
const { babble, said, speak } = require('../text/speak');

const LINES = babble(30, seeded(2)).map((line) => said(line).trim().split(' '));
const { logits, vocabulary, words } = speak(LINES.map((line) => line.join(' ')).join(' _ '));
let taken = 0;
const SPOKEN = LINES.map(({ length }) => words.slice(taken, (taken += length)));
const TRUTH = SPOKEN.map((line) => ({ start: line[0].start, end: line.at(-1).end }));

const block = (start, end, text) =>
  `${timestamp(start, '.')} --> ${timestamp(end, '.')}\n${text}\n\n`;
const timesOf = (file) => parseSubtitles(file).cues.map(({ start, end }) => ({ start, end }));
const farFrom = (expected, found, seconds) =>
  found.filter(
    ({ start, end }, at) =>
      Math.max(Math.abs(start - expected[at].start), Math.abs(end - expected[at].end)) > seconds,
  );

async function retime(source, { write = toVtt, field = 'segments' } = {}) {
  const subtitles = parseSubtitles(source);
  const transcript = await alignText(logits, subtitles[field], { vocabulary });
  return write(transcript, { retime: subtitles });
}

/** What a subtitler does to a line. */
const EDITS = [
  (line) => line,
  (line) => line.slice(2),
  (line) => line,
  (line) => line.slice(0, -2),
  () => ['which', 'chair'],
  (line) => ['why', ...line.slice(2, -1), 'chew'],
];
const condensed = (clock) =>
  TRUTH.map(({ start, end }, at) =>
    block(clock(start, at), clock(end, at), EDITS[at % EDITS.length](LINES[at]).join(' ')),
  ).join('');

describe.each(['segments', 'text'])('aligned as %s', (field) => {
  test.each([
    ['right', (time) => time],
    ['late', (time) => time + 12.5],
    ['at another frame rate', (time) => (time * 25) / 23.976],
    ['longer by a break', (time, at) => time + (at >= 16 ? 120 : 1)],
    ['shorter by a break', (time, at) => time + (at >= 16 ? 1 : 20)],
  ])('condensed cues that are %s cover their speech', async (_, clock) => {
    const result = await retime(condensed(clock), { write: toSrt, field });
    expect(farFrom(TRUTH, timesOf(result), 0.25)).toEqual([]);
  });
});

test('with no old times, a cue in other words takes the speech between its neighbours', async () => {
  const source = LINES.map((line, at) =>
    block(0, 0, at === 5 ? 'which chair shall we choose' : line.join(' ')),
  );
  expect(farFrom(TRUTH, timesOf(await retime(source.join(''))), 0.25)).toEqual([]);
});

test('a translation stays where it was, though a few short cues match far away', async () => {
  const textOf = (at) =>
    at % 6 === 2
      ? LINES[((at + 3 + at / 2) % 30) | 0].slice(0, 2).join(' ')
      : 'which chair shall we choose';
  const source = `WEBVTT\n\n${TRUTH.map(({ start, end }, at) => block(start, end, textOf(at))).join('')}`;
  expect(await retime(source)).toBe(source);
});

test('a right file keeps its lead, its time to read, and a sign that overlaps the speech', async () => {
  const blocks = TRUTH.map(({ start, end }, at) =>
    block(start - 0.2, end + 0.6, LINES[at].join(' ')),
  );
  const source = `WEBVTT\n\n${blocks.toSpliced(4, 0, block(TRUTH[3].start + 0.1, TRUTH[4].end, '[EXIT]')).join('')}`;
  expect(await retime(source)).toBe(source);
});

describe('rolling captions', () => {
  const rolling = (shift) =>
    SPOKEN.map((line, at) => {
      const [start, end] = [line[0].start + shift, (TRUTH[at + 1]?.start ?? TRUTH[at].end) + shift];
      const tagged = line
        .slice(1)
        .map(
          (word, step) =>
            `<${timestamp(word.start + shift, '.')}><c> ${at === 3 && step === 1 ? '[&nbsp;__&nbsp;]' : word.text}</c>`,
        );
      const own = line[0].text + tagged.join('');
      const plain = own.replace(/<[^>]*>/g, '');
      return { start, end, own, plain };
    })
      .map(
        ({ start, end, own, plain }, at, all) =>
          block(start, end - 0.01, `${all[at - 1]?.plain ?? ' '}\n${own}`) +
          block(end - 0.01, end, `${plain}\n `),
      )
      .join('')
      .replace(/^/, 'WEBVTT\n\n');
  const TIME = /\d\d:\d\d:\d\d\.\d{3}/g;
  const secondsIn = (file) =>
    file.match(TIME).map((time) => Date.parse(`1970-01-01T${time}Z`) / 1000);

  test.each([0, 9])('%i s late keep their form and every word time', async (shift) => {
    const result = await retime(rolling(shift));
    expect(result.replace(TIME, '')).toBe(rolling(0).replace(TIME, ''));
    const expected = secondsIn(rolling(0));
    expect(secondsIn(result).filter((time, at) => Math.abs(time - expected[at]) > 0.3)).toEqual([]);
    const cues = timesOf(result);
    expect(cues.slice(1).map(({ start }) => start)).toEqual(
      cues.slice(0, -1).map(({ end }) => end),
    );
  });

  test.each([
    ['a word', (line) => line.replace(/^\S+/, 'Which,')],
    ['every word', () => 'Why chew?'],
  ])('keep their times when %s of a repeated line was corrected', async (_, edit) => {
    const line = LINES[5].join(' ');
    const expected = timesOf(await retime(rolling(9)));
    // The line is held, and then shown above the next one.
    for (const after of ['\n \n', `\n${LINES[6][0]}<`]) {
      const edited = rolling(9).replace(line + after, edit(line) + after);
      expect(edited).not.toBe(rolling(9));
      const result = await retime(edited);
      expect(timesOf(result)).toEqual(expected);
      expect(result.replace(TIME, '')).toBe(edited.replace(TIME, ''));
    }
  });

  test('with no holds between them, know a corrected line too', () => {
    const cues = [
      'we met in sack ville',
      'We met in Sackville,\nby the bay',
      'by the bay\nat dawn',
    ];
    const { text } = parseSubtitles(cues.map((one, at) => block(at, at + 1, one)).join(''));
    expect(text).toBe('we met in sack ville\nby the bay\nat dawn\n');
  });

  test('say each line once in another format', async () => {
    const { segments } = parseSubtitles(await retime(rolling(4), { write: toSrt }));
    expect(segments.map(({ text }) => text.split(' ')[0])).toEqual(LINES.map(([first]) => first));
  });

  test('a line that is said twice stands twice, and ordinary cues do not roll', () => {
    const texts = (...cues) =>
      parseSubtitles(cues.map((text, at) => block(at, at + 1, text)).join('')).segments.map(
        ({ text }) => text,
      );
    expect(texts('a', 'a\nno', 'no\nno', 'no\nno', 'no\nb')).toEqual(['a', 'no', 'no', 'no', 'b']);
    expect(texts('a', 'a\nno', 'no\n ', 'no\n ', ' \nno')).toEqual(['a', 'no', '', '', 'no']);
    expect(texts('no', 'no', 'a\nb', 'c', 'd')).toEqual(['no', 'no', 'a\nb', 'c', 'd']);
  });
});
