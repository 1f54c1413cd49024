const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const { MAIN, rowsOf, TEXT, workspace } = require('../../cli/workspace');

// The first test may download the model.
jest.setTimeout(300_000);

const { path, read, write, copy, exists, run } = workspace();

test('aligns audio, and its saved emissions give the same result with no model', () => {
  const heard = run('speech.wav transcript.txt --save-emissions kept/a.npy');
  expect([heard.status, heard.stderr]).toEqual([0, '']);
  const [rows, reference] = [heard, run('logits.npy transcript.txt')].map((r) => rowsOf(r.stdout));
  expect(rows.map((row) => row[3])).toEqual(TEXT.split(' '));
  expect(rows.filter(([start], at) => !(Math.abs(start - reference[at][0]) < 0.1))).toEqual([]);
  expect(run('kept/a.npy transcript.txt')).toEqual(heard);
});

test('decodes an MP3 whose name starts with a dash', () => {
  spawnSync('ffmpeg', ['-i', path('speech.wav'), '-ar', '44100', path('-a b.mp3')]);
  expect(run(['-f', 'srt', '--', '-a b.mp3']).stdout).toMatch(/FERRY LEAVES[^]*PASSENGERS/);
});

test('hears each speaker of a call on their own channel, from standard input', () => {
  // The right channel says the same, two seconds later.
  const filter = 'pan=stereo|c0=c0|c1=c0,adelay=0|2000';
  spawnSync('ffmpeg', ['-i', path('speech.wav'), '-af', filter, path('call.wav')]);
  write('call.json', JSON.stringify([0, 1].map((channel) => ({ channel, text: TEXT }))));
  const starts = (args, options) =>
    rowsOf(run(args, options).stdout).map(([start]) => Number(start));
  const left = starts('logits.npy transcript.txt');
  const near = (times) => times.map((time) => expect.closeTo(time, 0.6));
  const right = left.map((time) => time + 2);
  expect(starts('call.wav transcript.txt --channel 1')).toEqual(near(right));
  expect(starts('- call.json', { input: readFileSync(path('call.wav')) })).toEqual(
    near([...left, ...right]),
  );
});

test('the page plays the track that was aligned, at its place in the film', () => {
  const tracks = ['-f', 'lavfi', '-i', 'sine=d=8', '-itsoffset', '1.5', '-i', path('speech.wav')];
  spawnSync('ffmpeg', [...tracks, '-map', '0', '-map', '1', '-c:a', 'flac', path('film.mkv')]);
  expect(run('film.mkv transcript.txt --track 1 -o a.html -o a.tsv').status).toBe(0);
  write('page.wav', Buffer.from(/id="audio-bytes">([^<]*)/.exec(read('a.html'))[1], 'base64'));
  const starts = (tsv) => rowsOf(tsv).map(([start]) => Number(start));
  expect(starts(run('page.wav transcript.txt').stdout)).toEqual(
    starts(read('a.tsv')).map((start) => expect.closeTo(start, 1)),
  );
});

test('runs a Python command line, and Python reads the result', () => {
  copy('transcript.txt', 'speech.txt');
  const result = run(
    '--audio_path speech.wav --text_path speech.txt --language eng --romanize --batch_size 4 ' +
      '--alignment_model facebook/wav2vec2-base-960h --compute_dtype float32 --window_size 30 ' +
      '--context_size 2 --device cuda',
  );
  expect([result.status, read('speech.txt').trim()]).toEqual([0, TEXT]);
  const dump = 'import json; print(json.dumps(json.load(open("speech.json")), indent=4), end="")';
  const again = spawnSync('python3', ['-c', dump], { cwd: path('.'), encoding: 'utf8' }).stdout;
  expect(read('speech.json')).toBe(again);
});

test('shows progress on a terminal, and keeps it out of the results', () => {
  const command = '"$NODE" "$MAIN" speech.wav transcript.txt > words.tsv';
  const env = { ...process.env, NODE: process.execPath, MAIN };
  const options = { cwd: path('.'), env, encoding: 'utf8' };
  const { stdout: screen } = spawnSync('script', ['-qec', command, '/dev/null'], options);
  expect(screen).toMatch(/Loading the model.*Listening {2}\[/s);
  expect(screen.endsWith('\x1b[2K')).toBe(true);
  expect(rowsOf(read('words.tsv')).map((row) => row[3])).toEqual(TEXT.split(' '));
});

test('a corpus that is interrupted resumes, past a file that is not audio', async () => {
  const names = Array.from({ length: 9 }, (_, at) => `in/${at + 10}`);
  for (const name of names) {
    copy('speech.wav', `${name}.wav`);
    write(`${name}.txt`, TEXT);
  }
  write('in/18.wav', 'not audio');
  const child = spawn(process.execPath, [MAIN, 'in', '-o', 'out'], {
    cwd: path('.'),
    stdio: 'ignore',
  });
  const hasRecord = () =>
    exists('out/ctc-align.log.jsonl') && read('out/ctc-align.log.jsonl').includes('\n');
  const watch = setInterval(() => hasRecord() && child.kill('SIGINT'), 10);
  const [, signal] = await once(child, 'exit');
  clearInterval(watch);
  expect(signal).toBe('SIGINT');

  const { status, stderr } = run('in -o out');
  expect([status, stderr]).toEqual([
    3,
    expect.stringMatching(/18\.wav[^]*, [1-9]\d* already done, 1 failed/),
  ]);
  const results = names.slice(0, -1).map((name) => read(`${name.replace('in', 'out')}.json`));
  expect(new Set(results).size).toBe(1);
});
