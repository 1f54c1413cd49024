const api = require('../../dist');
const { MARKUP_LIKE, transcriptOf } = require('./transcripts');

const { FORMATS, formatTranscript, isFormatName } = api;
const transcript = transcriptOf('+1 ~ANN: Hello, +0.2 "you". | *2 +3600 Bye.');

test('SRT', () => {
  expect(api.toSrt(transcript)).toBe(
    '1\n00:00:01,000 --> 00:00:01,800\nANN: Hello, "you".\n\n2\n01:00:03,800 --> 01:00:04,600\nBye.\n\n',
  );
});

test('WebVTT times each word after the first, unless asked not to', () => {
  expect(api.toVtt(transcript)).toBe(
    'WEBVTT\n\n00:00:01.000 --> 00:00:01.800\nANN: Hello, <00:00:01.500>"you".\n\n01:00:03.800 --> 01:00:04.600\nBye.\n\n',
  );
  expect(api.toVtt(transcript, { wordTimes: false })).toContain('\nANN: Hello, "you".\n');
});

test('ASS karaoke waits through a pause', () => {
  expect(api.toAss(transcript)).toContain(
    'Dialogue: 0,0:00:01.00,0:00:01.80,Default,,0,0,0,,ANN: {\\k30}Hello, {\\k20}{\\k30}"you".\n',
  );
});

test('ASS karaoke does not drift when words are not whole centiseconds', () => {
  const ass = api.toAss(transcriptOf('a '.repeat(20), { wordSeconds: 0.125 }));
  const durations = [...ass.matchAll(/\\k(\d+)/g)].map((match) => Number(match[1]));
  expect(durations.reduce((sum, duration) => sum + duration)).toBe(250);
});

test('a time that rounds up carries into the minutes', () => {
  const late = transcriptOf('go');
  Object.assign(late.words[0], { start: 59.9996, end: 61 });
  expect(api.toSrt(late)).toContain('00:01:00,000 -->');
  expect(api.toAss(late)).toContain('0,0:01:00.00,');
});

test('CTM has six columns, whatever the name', () => {
  expect(api.toCtm(transcript, { name: ';;my talk\n2' }).split('\n', 2)).toEqual([
    '_;my_talk_2 1 1.000 0.300 Hello, 0.90',
    '_;my_talk_2 1 1.500 0.300 "you". 0.90',
  ]);
});

test('TSV lists unspoken words too, at any level', () => {
  expect(api.toTsv(transcript)).toMatch(/^-\t-\t0.00\tANN:\n1.000\t1.300\t0.90\tHello,\n/);
  expect(api.toTsv(transcript, { level: 'sentence' })).toMatch(
    /\n3603.800\t3604.100\t0.90\tBye.\n$/,
  );
  expect(api.toTsv(transcriptOf('ab'), { level: 'char' })).toMatch(/\n0.150\t0.300\t0.90\tb\n$/);
});

test('JSON reads back as the transcript', () => {
  expect(JSON.parse(api.toJson(transcript))).toEqual(transcript);
});

test('a long transcript loses and repeats nothing', () => {
  const long = transcriptOf('word '.repeat(1100));
  expect(JSON.parse(api.toJson(long))).toEqual(long);
  expect(api.toTextGrid(long)).toMatch(/intervals \[1100\]:\s+xmin = 329.700\s/);
});

test('a TextGrid keeps a word that has no length', () => {
  const crowded = transcriptOf('a b c');
  crowded.words[1].end = crowded.words[1].start;
  expect(api.toTextGrid(crowded)).toMatch(/xmin = 0.600\s+xmax = 0.900\s+text = "b c"/);
});

test.each(MARKUP_LIKE)('%s reads back from SRT and WebVTT as it was', (text) => {
  for (const format of ['srt', 'vtt']) {
    const file = formatTranscript(transcriptOf(text), format);
    expect(file.match(/-->/g)).toHaveLength(1);
    expect(api.parseSubtitles(file).text).toBe(`${text}\n`);
  }
});

test('a page holds text and its title as text', () => {
  const page = api.toHtml(transcriptOf('<img> &'), { name: '</title><img>' });
  expect(page).not.toContain('<img>');
  expect(page).toContain('>&lt;img&gt;</span>');
});

test.each(Object.keys(FORMATS))(
  '%s takes an empty transcript, and no control character',
  (name) => {
    expect(formatTranscript(transcriptOf(''), name)).not.toMatch(/NaN|null|Infinity"/);
    expect(formatTranscript(transcriptOf('a\0b \x1b'), name)).not.toMatch(/[^\P{Cc}\t\n]/u);
    expect(() => formatTranscript(Promise.resolve(), name)).toThrow('transcript: expected');
  },
);

test('an unknown format is refused with the choices', () => {
  expect(['srt', 'constructor', 'docx'].map(isFormatName)).toEqual([true, false, false]);
  expect(() => formatTranscript(transcript, 'docx')).toThrow(/one of json, srt, .* got 'docx'/);
});

test('TSV holds no formula, and quotes a cell that has a quote', () => {
  const cells = api
    .toTsv(transcriptOf(`"Go now" =SUM(A1:A9) @me -ish '+x it's`))
    .match(/[^\t]+(?=\n)/g);
  expect(cells).toEqual(['"""Go"', '"now"""', "'=SUM(A1:A9)", "'@me", "'-ish", "''+x", "it's"]);
});

test('an unspoken word that lists no characters still has a row for each', () => {
  const sparse = transcriptOf('~no go');
  const rows = api.toTsv(sparse, { level: 'char' });
  sparse.words[0].characters = [];
  expect(api.toTsv(sparse, { level: 'char' })).toBe(rows);
});

test('JSON has a line for each word, whatever the words hold', () => {
  const transcript = transcriptOf(`a]},{ ]},{"text": ${'word '.repeat(1100)}`);
  const json = formatTranscript(transcript, 'json');
  expect(JSON.parse(json)).toEqual(transcript);
  expect(json.match(/^ {4}\{.*"characters"/gm)).toHaveLength(1102);
});
