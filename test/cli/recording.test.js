const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const api = require('../../dist');
const { rowsOf, TEXT, workspace } = require('./workspace');

const { path, read, write, copy, exists, run } = workspace();
const ALIGN = 'logits.npy transcript.txt';

async function expected(text = read('transcript.txt')) {
  const vocabulary = JSON.parse(read('vocab.json'));
  return api.alignText(await api.readNpy(path('logits.npy')), text, { vocabulary });
}

test('prints word times, and nothing else', async () => {
  const { status, stdout, stderr } = run(ALIGN);
  expect([status, stderr]).toEqual([0, '']);
  expect(rowsOf(stdout).map(([start, end, , text]) => [+start, +end, text])).toEqual(
    (await expected()).words.map(({ start, end, text }) => [start, end, text]),
  );
});

test('writes every format in one run, by extension', async () => {
  const names = Object.entries(api.FORMATS).map(([name, { extension }]) => [
    name,
    `new/a${extension}`,
  ]);
  const outputs = names.map(([, file]) => `-o ${file}`).join(' ');
  expect(run(`${ALIGN} ${outputs} --max-line-length 20`)).toEqual({
    status: 0,
    stdout: '',
    stderr: '',
  });
  const transcript = await expected();
  for (const [name, file] of names) {
    const options = { name: 'logits', maxLineLength: 20 };
    expect(read(file)).toBe(api.formatTranscript(transcript, name, options));
  }
  expect(fs.readdirSync(path('new'))).toHaveLength(names.length);
});

test('reads standard input, and prints a format by name', async () => {
  expect(run('logits.npy - -f SRT', { input: TEXT }).stdout).toBe(api.toSrt(await expected(TEXT)));
});

test('a BOM, CRLF and a terminal’s colours change nothing', () => {
  write('piped.txt', `\ufeff\x1b[32m${TEXT.replace('. ', '.\r\n')}\x1b[0m`);
  expect(run('logits.npy piped.txt')).toEqual(run(ALIGN));
});

test('puts the audio in a page', () => {
  run(`${ALIGN} --page-audio speech.wav -o a.html`);
  expect(read('a.html')).toContain(fs.readFileSync(path('speech.wav'), 'base64'));
});

test('decodes when there is no transcript', () => {
  expect(
    rowsOf(run('logits.npy --level sentence').stdout)
      .map((row) => row[3])
      .join(' '),
  ).toBe('THE FERRY LEAVES AT DORN RAIN OR SHINE DID ALL FORTY TWO PASSENGERS FIND A SEAT');
});

test('decodes silence to no words, and says so', () => {
  write('quiet.npy', api.toNpy(Array(50).fill([0, ...Array(31).fill(-20)])));
  expect(run('quiet.npy')).toEqual({
    status: 0,
    stdout: '',
    stderr: 'ctc-align: no speech was found\n',
  });
});

test('retimes subtitles, whatever the file is called, or breaks them anew', async () => {
  const [first, rest] = [TEXT.slice(0, 16), TEXT.slice(17)];
  const times = '00:01:00,000 --> 00:01:02,000';
  write('late.txt', `1\n${times}\n<i>${first}</i>\n\n2\n${times}\n${rest}\n`);
  const transcript = await expected(api.parseSubtitles(read('late.txt')).segments);
  const { cues } = api.parseSubtitles(run('logits.npy late.txt -f srt').stdout);
  expect(cues.map(({ payload, start }) => [payload, start])).toEqual([
    [`<i>${first}</i>`, expect.closeTo(transcript.words[0].start, 3)],
    [rest, expect.closeTo(transcript.words[3].start, 3)],
  ]);
  expect(run('logits.npy late.txt -f srt --rebreak').stdout).toBe(api.toSrt(transcript));
});

test('reads a vocabulary as a list, as lines, and as lines with columns', () => {
  const tokens = Object.keys(JSON.parse(read('vocab.json')));
  write('list.json', `\ufeff${JSON.stringify(tokens)}`);
  write('lines.txt', `${tokens.join(' \r\n')}\r\n \r\n`);
  write(
    'tokens.txt',
    tokens
      .map((token, id) => `${token} ${id}\n`)
      .reverse()
      .join(''),
  );
  const clean = run(ALIGN);
  for (const file of ['list.json', 'lines.txt', 'tokens.txt']) {
    expect(run(`${ALIGN} --vocabulary ${file}`)).toEqual(clean);
  }
});

test('refuses the loudness of another recording', () => {
  write('logits.loudness.npy', api.toNpy(Array(200).fill([-30])));
  expect(run(ALIGN).stderr).toContain('logits.loudness.npy lasts 2.00 s, and the emissions 6.54 s');
});

test('warns of a wrong transcript, and with --min-confidence writes nothing', () => {
  write('wrong.txt', 'Our quarterly budget meeting moved to Thursday morning.');
  expect(run('logits.npy wrong.txt').stderr).toContain('confidence is only');
  expect(run('logits.npy wrong.txt -q').stderr).toBe('');
  expect(run('logits.npy wrong.txt --min-confidence 0.5 -o a.srt').status).toBe(4);
  expect(exists('a.srt')).toBe(false);
});

test('never overwrites an input, under any of its names', () => {
  fs.linkSync(path('transcript.txt'), path('link.tsv'));
  const before = [read('transcript.txt'), read('vocab.json')];
  for (const name of ['./transcript.txt', 'link.tsv', 'vocab.json']) {
    expect(run(`${ALIGN} -o ${name}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is an input'),
    });
  }
  expect([read('transcript.txt'), read('vocab.json')]).toEqual(before);
});

test('replaces an old result whole, and never writes into it', () => {
  write('a.srt', 'old');
  fs.linkSync(path('a.srt'), path('reader-view'));
  run(`${ALIGN} -o a.srt`);
  expect([read('reader-view'), read('a.srt').slice(0, 2)]).toEqual(['old', '1\n']);
});

test.each([
  ['', 2, 'Usage: ctc-align'],
  [`${ALIGN} --langauge en`, 2, 'Did you mean --language?'],
  [`${ALIGN} -o a.docx`, 2, 'a.docx: expected one of the extensions json, srt'],
  [`${ALIGN} --max-lines two`, 2, 'Expected a whole number'],
  [`${ALIGN} --max-duration 0`, 2, '--max-duration: expected seconds'],
  ['transcript.txt speech.wav', 2, 'expected the audio first'],
  ['alone/logits.npy transcript.txt', 2, '--vocabulary: expected the tokens'],
  ['missing.wav transcript.txt', 1, 'missing.wav: no such file or directory'],
  ['logits.npy alone', 1, 'alone: illegal operation on a directory'],
  ['logits.npy latin1.txt', 1, 'latin1.txt: not UTF-8 text'],
  ['logits.npy utf16.txt', 1, 'utf16.txt: not UTF-8 text'],
  ['logits.npy empty.txt', 1, 'empty.txt: the file is empty'],
  ['logits.npy rich.txt', 1, 'got rich text'],
  [`${ALIGN} --vocabulary cut.json`, 1, 'cut.json: not valid JSON'],
  [`${ALIGN} --blank 32`, 1, '--blank: expected a column'],
])('"%s" exits with %i and names the cause', (args, status, message) => {
  copy('logits.npy', 'alone/logits.npy');
  write('latin1.txt', Buffer.from('café au lait', 'latin1'));
  write('utf16.txt', Buffer.from(TEXT, 'utf16le'));
  write('empty.txt', ' \n');
  write('rich.txt', `{\\rtf1\\ansi ${TEXT}}`);
  write('cut.json', '{"a": ');
  const result = run(args);
  expect(result).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test('help and the version go to standard output', () => {
  expect(run('--help')).toEqual({
    status: 0,
    stdout: expect.stringContaining('Exit codes'),
    stderr: '',
  });
  expect(run('--version').stdout).toBe(`${require('../../package.json').version}\n`);
});

// A limit on a file's size ends a write early, as a full disk does.
(process.platform === 'win32' ? test.skip : test).each(['writeWhole', 'writeWholeSync'])(
  '%s fails, and keeps the old file, if only a part could be written',
  (name) => {
    write('out.txt', 'old');
    const script = `process.on('SIGXFSZ', () => {});
      (async () => require(process.argv[1]).${name}('out.txt', 'x'.repeat(9000)))()
        .catch(({ code }) => console.log(code))`;
    const module = require.resolve('../../dist/formats/write-file');
    const args = ['-c', 'ulimit -f 2; exec "$@"', 'sh', process.execPath, '-e', script, module];
    const { stdout } = spawnSync('sh', args, { cwd: path('.'), encoding: 'utf8' });
    expect([stdout, read('out.txt')]).toEqual(['EFBIG\n', 'old']);
  },
);
