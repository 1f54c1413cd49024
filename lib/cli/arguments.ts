import { Command as Program, InvalidArgumentError, Option } from 'commander';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CueOptions } from '../formats/cues';
import { type Level, LEVELS } from '../formats/transcript';

/** The options of the command line. */
export interface Settings extends CueOptions {
  output?: string[];
  format?: string[];
  level?: Level;
  wordTimes: boolean;
  rebreak?: boolean;
  pageAudio?: string;
  saveEmissions?: string;
  clips?: string;
  clipSeconds?: string;
  encoding?: string;
  channel?: number;
  track?: number;
  language?: string;
  strict?: boolean;
  minConfidence?: number;
  model?: string;
  revision?: string;
  fast?: boolean;
  precision?: 'int8' | 'float32';
  device?: string;
  /** Not a flag: a Python command line names PyTorch's device, which onnxruntime may lack. */
  cpuFallback?: boolean;
  threads?: number;
  window?: number;
  context?: number;
  vocabulary?: string;
  blank?: number;
  frameSeconds?: number;
  lm?: string;
  hotwords?: string[];
  decode?: boolean;
  redo?: boolean;
  quiet?: boolean;
}

/** The options of ctc-forced-aligner that have an effect. */
export interface PythonSettings {
  audio_path?: string;
  text_path?: string;
  split_size?: Level;
  merge_threshold?: number;
  alignment_model?: string;
  compute_dtype?: string;
  window_size?: number;
  context_size?: number;
}

/** What a run is asked to do. */
export interface Command {
  input: string;
  transcript: string | undefined;
  settings: Settings;
}

export interface CommandLine {
  input: string | undefined;
  transcript: string | undefined;
  settings: Settings & PythonSettings;
  /** Whether it is a command line of ctc-forced-aligner, which names its files with options. */
  isPython: boolean;
}

const PYTHON_GROUP = "ctc-forced-aligner's command line (writes <audio>.json and <audio>.txt):";

const EPILOGUE = `
Examples:
  ctc-align speech.mp3 transcript.txt                print the time of each word
  ctc-align speech.mp3 transcript.txt -o out.srt     write subtitles
  ctc-align speech.mp3 transcript.txt -o check.html  check the result by ear
  ctc-align film.mp4 late.srt -o fixed.srt           retime subtitles
  ctc-align call.wav whisper.json -f whisper         add word times to segments
  ctc-align speech.mp3                               decode, with no transcript
  ctc-align logits.npy transcript.txt --vocabulary vocab.json
  ctc-align recordings/ -o aligned/ -f json,textgrid
  ctc-align recordings/ book.epub -o read-along.epub
  ctc-align chapter.mp3 chapter.txt --clips clips/

Exit codes:
  0 done    1 failed    2 wrong usage    3 some files of a corpus failed
  4 confidence below --min-confidence    130 interrupted`;

function numberWhere(expected: string, fits: (value: number) => boolean) {
  return (text: string): number => {
    if (text.trim() !== '' && fits(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Expected ${expected}.`);
  };
}

const count = numberWhere('a whole number above 0', (n) => Number.isInteger(n) && n > 0);
const index = numberWhere('a whole number, from 0', (n) => Number.isInteger(n) && n >= 0);
const seconds = numberWhere('seconds, such as 1.5', (n) => n >= 0);
const signed = numberWhere('a number', (n) => !Number.isNaN(n));
const share = numberWhere('a number from 0 to 1', (n) => n >= 0 && n <= 1);
const append = (value: string, list: string[] = []): string[] => [...list, value];
const appendList = (value: string, list: string[] = []): string[] => [...list, ...value.split(',')];
const appendPhrases = (value: string, list?: string[]): string[] =>
  appendList(value, list)
    .map((phrase) => phrase.trim())
    .filter(Boolean);

function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

function addOutputOptions(command: Program): void {
  command
    .optionsGroup('Output:')
    .option(
      '-o, --output <path>',
      "file to write, in its extension's format; may be repeated. For a corpus, a folder",
      append,
    )
    .option(
      '-f, --format <name>',
      'tsv (default), json (default for a corpus), srt, vtt, ass, lrc, whisper, ctm, textgrid or html',
      appendList,
    )
    .addOption(choice('--level <size>', 'what each tsv row holds, or an EPUB lights', LEVELS))
    .option('--page-audio <file>', 'audio for the html page to play (default: the input)')
    .option('--save-emissions <file>', "keep the model's output as .npy, to align again without it")
    .option('-q, --quiet', 'print no progress and no notes')
    .optionsGroup('Clips for training:')
    .option('--clips <folder>', 'write what was said as written as WAV clips, with a manifest')
    .option('--clip-seconds <min-max>', 'the length of a clip (default: 2-15)')
    .optionsGroup('Subtitles:')
    .option('--max-line-length <n>', 'columns a line (default: 42)', count)
    .option('--max-lines <n>', 'lines a cue (default: 2)', count)
    .option('--max-duration <s>', 'seconds a cue (default: 7)', seconds)
    .option('--min-duration <s>', 'hold a shorter cue this long (default: 0.8)', seconds)
    .option('--max-pause <s>', 'a longer pause ends a cue (default: 1)', seconds)
    .option('--no-word-times', 'leave word times out of vtt, ass and lrc')
    .option('--rebreak', "make new cues, whatever the transcript's own cues and lines");
}

function addAlignmentOptions(command: Program): void {
  command
    .optionsGroup('Input:')
    .option('--channel <n>', 'hear one channel, counted from 0 (default: all, mixed)', index)
    .option('--track <n>', 'hear this sound track, counted from 0 (default: the main one)', index)
    .option('--encoding <name>', 'of a text with no BOM, such as windows-1252 (default: utf-8)')
    .optionsGroup('Alignment:')
    .option(
      '-l, --language <code>',
      'two- or three-letter code (default: as the file declares, or en)',
    )
    .option('--strict', 'time every word, whether or not it is heard')
    .option('--min-confidence <0..1>', 'fail, and write nothing, below this confidence', share)
    .optionsGroup('Model:')
    .option(
      '-m, --model <name>',
      'Hugging Face name, a folder, or multilingual (default: facebook/wav2vec2-base-960h)',
    )
    .option('--revision <name>', "the model's branch, tag or commit (default: main)")
    .option('--fast', 'run a shortened copy of the default model')
    .addOption(choice('--precision <type>', "the model's arithmetic", ['int8', 'float32']))
    .option('--device <name>', 'cpu (default) or cuda')
    .option('--threads <n>', 'threads for the model (default: the cores, up to 32)', count)
    .option('--window <s>', 'seconds of audio in each run of the model', seconds)
    .option('--context <s>', 'seconds heard on each side of a window', seconds)
    .optionsGroup('Emissions (.npy):')
    .option(
      '--vocabulary <file>',
      'vocab.json, or a token a line (default: NAME.vocab.json or vocab.json beside NAME.npy)',
    )
    .option('--blank <column>', "the blank's column (default: found by name)", index)
    .option('--frame-seconds <s>', 'seconds a frame (default: 0.02)', seconds)
    .optionsGroup('Decoding, with no transcript:')
    .option('--lm <file>', 'a word language model: ARPA, plain or gzipped')
    .option('--hotwords <list>', 'words and phrases to favour, parted by commas', appendPhrases)
    .optionsGroup('Corpus:')
    .option('--decode', 'decode recordings that have no transcript')
    .option('--redo', 'align again what an earlier run finished');
}

function addPythonOptions(command: Program): void {
  const noEffect = 'accepted, and not needed';
  command
    .optionsGroup(PYTHON_GROUP)
    .option('--audio_path <file>', 'the audio')
    .option('--text_path <file>', 'the transcript')
    .addOption(choice('--split_size <size>', 'what each segment holds', LEVELS))
    .option('--merge_threshold <s>', 'close shorter gaps between segments', signed)
    .option('--alignment_model <name>', 'as --model')
    .addOption(
      choice('--compute_dtype <type>', 'float32 as --precision', [
        'float32',
        'float16',
        'bfloat16',
      ]),
    )
    .option('--window_size <s>', 'as --window', seconds)
    .option('--context_size <s>', 'as --context', seconds)
    .option('--romanize', noEffect)
    .addOption(choice('--star_frequency <where>', noEffect, ['segment', 'edges']))
    .option('--batch_size <n>', noEffect, count)
    .option('--attn_implementation <name>', noEffect);
}

function refusePythonOptions(command: Program): void {
  const stray = command.options.find(
    (option) =>
      option.helpGroupHeading === PYTHON_GROUP &&
      command.getOptionValue(option.attributeName()) !== undefined &&
      option.long !== '--romanize',
  );
  if (!stray) return;
  command.error(
    `error: ${stray.long} is ctc-forced-aligner's, and needs --audio_path and --text_path`,
  );
}

function packageVersion(): string {
  const manifest = readFileSync(join(__dirname, '..', '..', 'package.json'), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}

/** Reads the command line. After help or a usage error, which it prints, it throws `CommanderError`. */
export function parseCommandLine(args: readonly string[]): CommandLine {
  const command = new Program('ctc-align')
    .description('Finds when each word of a transcript is spoken.')
    .usage('<input> [transcript] [options]')
    .argument(
      '[input]',
      'audio or video (- reads standard input), emissions as .npy, a folder, or a .jsonl manifest',
    )
    .argument(
      '[transcript]',
      'text, SRT, WebVTT, LRC, Markdown, HTML, EPUB or Whisper JSON (- reads standard input). Leave it out to decode',
    )
    .version(packageVersion())
    .addHelpText('after', EPILOGUE)
    .showHelpAfterError('See ctc-align --help.')
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error/, 'ctc-align')) })
    .exitOverride();
  addOutputOptions(command);
  addAlignmentOptions(command);
  addPythonOptions(command);
  if (args.length === 0) command.help({ error: true });
  const [input, transcript] = command.parse(args, { from: 'user' }).args;
  const settings = command.opts<CommandLine['settings']>();
  const isPython = (settings.audio_path ?? settings.text_path) !== undefined;
  if (!isPython) refusePythonOptions(command);
  return { input, transcript, settings, isPython };
}
