const fs = require('node:fs');
const { toNpy } = require('../../dist');
const { speak } = require('../text/speak');
const { rowsOf, TEXT, workspace } = require('./workspace');

const { path, read, write, copy, exists, run } = workspace();
const [FIRST, SECOND] = TEXT.split(/(?<=\.) /);
const SEGMENTS = [
  { id: 0, start: 0, end: 3, speaker: 'A', text: ` ${FIRST}` },
  { id: 1, start: 3, end: 6.2, speaker: 'B', text: ` ${SECOND}` },
  { id: 2, start: 6.2, end: 6.5, speaker: 'B', text: ' Thanks for watching!' },
];

test('every kind of document gives the times of the plain text', () => {
  const utf16 = Buffer.from(`\ufeff${TEXT}`, 'utf16le');
  const files = {
    'a.md': `# **${FIRST}**\n\n[${SECOND}](http://example.org)`,
    'a.html': `<title>No</title><h1>${FIRST}</h1><p id="b">${SECOND}`,
    'a.lrc': `[ar:Ann]\n[00:00.00]${FIRST}\n[00:03.00]${SECOND}`,
    'a.json': JSON.stringify({ segments: SEGMENTS.slice(0, 2) }),
    'little.txt': utf16,
    'big.txt': Buffer.from(utf16).swap16(),
  };
  const plain = run('logits.npy transcript.txt');
  for (const [name, content] of Object.entries(files)) {
    write(name, content);
    expect([name, run(['logits.npy', name])]).toEqual([name, plain]);
  }
});

test('another encoding is refused with the flag that reads it', () => {
  write('a.txt', Buffer.from(`\x93${TEXT}\x94`, 'latin1'));
  expect(run('logits.npy a.txt').stderr).toContain('--encoding windows-1252');
  expect(rowsOf(run('logits.npy a.txt --encoding windows-1252').stdout)[0][3]).toBe('“The');
  expect(run('logits.npy a.txt --encoding klingon')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--encoding: expected'),
  });
});

test('segments come back as segments, and the note names those that were not heard', () => {
  write('in.json', JSON.stringify({ text: TEXT, segments: SEGMENTS }));
  const { status, stderr } = run('logits.npy in.json -o out.whisper.json -o out.srt');
  expect([status, stderr]).toEqual([
    0,
    expect.stringContaining('1 segment not confirmed by the sound: 3'),
  ]);
  const { segments, word_segments } = JSON.parse(read('out.whisper.json'));
  expect(segments.map(({ id, speaker, text }) => [id, speaker, text])).toEqual(
    SEGMENTS.map(({ id, speaker, text }) => [id, speaker, text]),
  );
  expect(
    word_segments
      .filter((word) => 'start' in word)
      .map(({ word }) => word)
      .join(' '),
  ).toBe(TEXT);
  expect(read('out.srt')).toBe(run('logits.npy transcript.txt -f srt').stdout);
});

test("a file's own language is used, unless --language names another", () => {
  const { logits, vocabulary } = speak('wir sind zwolf leute');
  write('in/a.npy', toNpy(logits));
  write('in/a.vocab.json', JSON.stringify(vocabulary));
  write('in/a.json', '{"language": "de", "segments": [{"text": "Wir sind 12 Leute."}]}');
  const spoken = (json) => JSON.parse(json).words[2].spoken;
  expect(spoken(run('in/a.npy in/a.json -f json').stdout)).toBe('zwölf');
  expect(spoken(run('in/a.npy in/a.json -f json -l en').stdout)).not.toBe('zwölf');
  run('in -o out');
  expect(spoken(read('out/a.json'))).toBe('zwölf');
});

test('a manifest takes segments, and keeps every digit of an id', () => {
  write(
    'm.jsonl',
    `{"id": 1234567890123456789, "audio": "logits.npy", "text": ${JSON.stringify(SEGMENTS)}}`,
  );
  expect(run('m.jsonl -o out -f json,whisper').status).toBe(0);
  expect(JSON.parse(read('out/1234567890123456789.whisper.json')).segments).toHaveLength(3);
  expect(JSON.parse(read('out/ctc-align.log.jsonl'))).toMatchObject({
    id: '1234567890123456789',
    unconfirmed: [3],
  });
});

test('a folder finds documents, and does not take its own results for them', () => {
  for (const name of ['a', 'b']) copy('logits.npy', `in/${name}.npy`);
  write('in/a.md', `*${TEXT}*`);
  const command = 'in -o in --decode --vocabulary vocab.json';
  expect(run(command).stderr).toContain('2 aligned');
  expect(JSON.parse(read('in/a.json')).text).toBe(TEXT);
  expect(run(command).stderr).toContain('0 aligned, 2 already done');
});

test('a corpus that version 0.1.0 began is resumed', () => {
  write('m.jsonl', '{"audio": "a.npy", "text": "Hello."}');
  for (const [name, content] of [
    ['a.npy', 'x'],
    ['vocab.json', '[]'],
  ]) {
    write(name, content);
    fs.utimesSync(path(name), 1e9, 1e9);
  }
  write('out/a.json', '{}');
  write(
    'out/ctc-align.log.jsonl',
    '{"id":"a","source":"m.jsonl, line 1","status":"done","confidence":0.9,"words":1,"unspokenWords":0,"extraSpeechSeconds":0,"formats":["json"],"stamp":"c7e19e4bd359dccb"}\n',
  );
  expect(run('m.jsonl -o out').stderr).toContain('0 aligned, 1 already done');
});

test('Python mode splits at spaces, and nowhere else', () => {
  const text = TEXT.replace('dawn, rain', 'dawn—rain').replace('passengers', 'passen-\ngers');
  write('cut.txt', `${text} Nobody reads this.`);
  run('--audio_path logits.npy --text_path cut.txt');
  const { segments } = JSON.parse(read('logits.json'));
  expect(segments.map((segment) => segment.text)).toEqual(read('cut.txt').split(/\s/));
  expect(segments.slice(0, -3).filter(({ start, end }) => !(start < end))).toEqual([]);
  run('--audio_path logits.npy --text_path cut.txt --split_size char');
  expect(
    JSON.parse(read('logits.json'))
      .segments.map((one) => one.text)
      .join(''),
  ).toBe(read('cut.txt').replace(/\s/g, ''));
});

test('hotwords and a language model steer decoding', () => {
  const frame = (likely, close) =>
    [0, 1, 2, 3, 4, 5].map((column) => (column === likely ? 0 : column === close ? -0.5 : -20));
  write('word.npy', toNpy([frame(2), frame(3, 4), frame(5), frame(0)]));
  write('word.vocab.json', '["<blank>", "|", "c", "a", "u", "t"]');
  write(
    'words.arpa',
    '\\data\\\nngram 1=4\n\n\\1-grams:\n-99 <s>\n-1 </s>\n-5 cat\n-1 cut\n\n\\end\\\n',
  );
  const heard = (more) => rowsOf(run(`word.npy ${more}`).stdout)[0][3];
  expect(['', '--lm words.arpa', '--hotwords tat,cut'].map(heard)).toEqual(['cat', 'cut', 'cut']);
});

test.each([
  ['- -', 'not both'],
  ['logits.npy transcript.txt --channel 1', 'are for audio'],
  ['logits.npy transcript.txt --hotwords dawn', 'are for decoding'],
  ['speech.wav call.json --save-emissions a.npy', 'the segments name several'],
])('"%s" is wrong usage', (args, message) => {
  write(
    'call.json',
    JSON.stringify(SEGMENTS.map((segment) => ({ ...segment, channel: segment.id }))),
  );
  expect(run(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(exists('a.npy')).toBe(false);
});
