import { basename } from 'node:path';
import { type FormatName, FORMATS, formatTranscript, isFormatName } from '../formats/by-name';
import { readCueLimits } from '../formats/cues';
import type { SourceDocument } from '../formats/documents';
import type { Transcript } from '../transcript/types';
import type { Settings } from './arguments';
import type { ClipOutput, ClipRun } from './clips';
import { usageFailure } from './failure';
import { type Inputs, writeOutput } from './files';
import { extensionOf, withoutExtension } from './inputs';
import { checkPageAudio, readPageAudio } from './page-audio';

/** A result to write. The path `-` is standard output. */
export interface Output {
  path: string;
  format: FormatName;
}

/** One recording, and what is to be written of it. */
export interface Job {
  /** Audio or emissions. */
  input: string;
  /** Without one, the recording is decoded. */
  source: SourceDocument | undefined;
  /** That of the manifest, the command line or the transcript's file, in this order. */
  language: string | undefined;
  outputs: Output[];
  name?: string;
}

const FORMAT_LIST = Object.keys(FORMATS).join(', ');

export function readFormats({ format = [] }: Settings): FormatName[] {
  return format.map((given) => {
    const name = given
      .trim()
      .toLowerCase()
      .replace(/^webvtt$/, 'vtt');
    if (isFormatName(name)) return name;
    throw usageFailure(`--format: expected one of ${FORMAT_LIST}, got '${given}'`);
  });
}

export function formatOf(path: string): FormatName | undefined {
  if (path.toLowerCase().endsWith(FORMATS.whisper.extension)) return 'whisper';
  const extension = extensionOf(path).slice(1);
  return isFormatName(extension) ? extension : undefined;
}

/** The outputs that `-o` and `-f` ask for. */
export function readOutputs(settings: Settings, otherwise: string[]): Output[] {
  const [chosen, another] = readFormats(settings);
  if (another) throw usageFailure('--format takes one name here. For more formats, repeat -o');
  const paths = settings.output ?? otherwise;
  return paths.map((path) => {
    const named = formatOf(path);
    const isPlain = path === '-' || extensionOf(path) === '.txt';
    const format = (paths.length > 1 ? named : undefined) ?? chosen ?? (isPlain ? 'tsv' : named);
    if (format) return { path, format };
    throw usageFailure(`${path}: expected one of the extensions ${FORMAT_LIST}, or --format`);
  });
}

function hasPage({ outputs }: Job): boolean {
  return outputs.some(({ format }) => format === 'html');
}

/** Fails now on whatever would stop the writing, since aligning may take minutes. */
export function prepareOutputs(job: Job, settings: Settings, inputs: Inputs): void {
  readCueLimits(settings);
  if (hasPage(job)) checkPageAudio(job.input, settings);
  for (const { path } of job.outputs) if (path !== '-') inputs.prepareOutput(path);
}

export function prepareClips(settings: Settings, run: ClipRun): ClipOutput | undefined {
  if ((settings.clips ?? settings.clipSeconds) === undefined) return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most runs write no clips
  return new (require('./clips') as typeof import('./clips')).ClipOutput(settings, run);
}

export async function writeOutputs(
  job: Job,
  result: Transcript,
  settings: Settings,
): Promise<void> {
  const options = {
    ...settings,
    name: job.name ?? (job.input === '-' ? undefined : basename(withoutExtension(job.input))),
    retime: settings.rebreak ? undefined : job.source?.subtitles,
    keepLines: !settings.rebreak,
    audio: hasPage(job) ? await readPageAudio(job.input, settings) : undefined,
  };
  for (const { path, format } of job.outputs) {
    const content = formatTranscript(result, format, options);
    if (path === '-') process.stdout.write(content);
    else writeOutput(path, content);
  }
}
