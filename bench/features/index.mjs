// Each job from saved emissions to its output, through the API and the command, at three sizes.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as api from '../../dist/index.js';
import { duration, table, time, timeCommand } from '../harness/index.mjs';
import { recording } from '../text/inputs.mjs';

const MAIN = join(import.meta.dirname, '../../dist/cli/main.js');
const SAMPLE = join(import.meta.dirname, '../../examples/sample');
const HOTWORDS = ['Queequeg', 'Nantucket', 'Pequod'];

async function sample() {
  const read = (name) => readFileSync(join(SAMPLE, name), 'utf8');
  const logits = await api.readNpy(join(SAMPLE, 'logits.npy'));
  return {
    logits,
    vocabulary: JSON.parse(read('vocab.json')),
    sentences: [read('transcript.txt')],
  };
}

/** Writes the emissions, and the text as each kind of document. */
async function writeInputs({ logits, vocabulary, sentences }, at) {
  await api.saveEmissions(at('in.npy'), { ...logits, vocabulary });
  const transcript = await api.alignText(logits, sentences.join(' '), { vocabulary });
  const segments = api.toCues(transcript).map(({ start, end, lines }) => ({
    start,
    end,
    text: lines
      .flat()
      .map((word) => word.text)
      .join(' '),
  }));
  const documents = {
    txt: transcript.text,
    md: sentences.map((sentence) => sentence.replace(/\w+/, '*$&*')).join('\n\n'),
    html: sentences.map((sentence) => `<p>${sentence}</p>`).join('\n'),
    json: JSON.stringify({ segments }),
    srt: api.toSrt(transcript),
    lrc: api.toLrc(transcript),
  };
  for (const [extension, content] of Object.entries(documents))
    writeFileSync(at(`in.${extension}`), content);
}

/** Each job is a call and, where the command can do it without audio, its arguments. */
function listJobs(at, arpa) {
  const load = () => api.loadEmissions(at('in.npy'));
  const align = async (input) => {
    const { text, subtitles } = api.parseDocument(readFileSync(at(input), 'utf8'), input);
    return { transcript: await api.alignText(await load(), text), retime: subtitles };
  };
  const convert = (input, format) => ({
    async call() {
      const { transcript, retime } = await align(input);
      return Buffer.from(api.formatTranscript(transcript, format, { retime }));
    },
    args: [at(input), '-f', format],
  });
  const decode = (run, options, args) => ({
    call: async () => run(await load(), await options()),
    args,
  });
  const withModel = async () => ({ languageModel: await api.loadLanguageModel(arpa) });
  const withHotwords = () => ({ hotwords: HOTWORDS });
  return {
    'Text to JSON': convert('in.txt', 'json'),
    'Markdown to WebVTT': convert('in.md', 'vtt'),
    'HTML to SRT': convert('in.html', 'srt'),
    'Whisper to WhisperX': convert('in.json', 'whisper'),
    'SRT, retimed': convert('in.srt', 'srt'),
    'LRC, retimed': convert('in.lrc', 'lrc'),
    'Review page': convert('in.txt', 'html'),
    'Choosing clips': { call: async () => api.chooseClips((await align('in.txt')).transcript) },
    'Saving emissions': { call: async () => api.saveEmissions(at('out.npy'), await load()) },
    'Language model': decode(api.decode, withModel, ['--lm', arpa]),
    'Language model, async': decode(api.decodeAsync, withModel),
    Hotwords: decode(api.decode, withHotwords, ['--hotwords', HOTWORDS.join()]),
    'Hotwords, async': decode(api.decodeAsync, withHotwords),
  };
}

export default async function () {
  const data = process.env.CTC_ALIGN_DATA;
  if (!data) return console.log('features: skipped, as CTC_ALIGN_DATA is not set.');
  const folder = mkdtempSync(join(tmpdir(), 'bench-features-'));
  const at = (name) => join(folder, name);
  const jobs = Object.entries(listJobs(at, join(data, 'lm/test_lm.arpa')));
  const rows = jobs.map(([Job]) => ({ Job }));
  try {
    const sizes = { '6.5 s': sample, '30 min': () => recording(1), '5 h': () => recording(10) };
    for (const [size, input] of Object.entries(sizes)) {
      await writeInputs(await input(), at);
      for (const [row, [, { call, args }]] of jobs.entries()) {
        rows[row][`API, ${size}`] = duration(await time(call));
        rows[row][`Command, ${size}`] =
          args && duration(await timeCommand(process.execPath, [MAIN, at('in.npy'), ...args], 500));
      }
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  table('Features', rows);
}
