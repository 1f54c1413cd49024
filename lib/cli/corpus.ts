import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import pMap from 'p-map';
import { countThreads } from '../core/native';
import { type FormatName, FORMATS } from '../formats/by-name';
import { readCueLimits } from '../formats/cues';
import { DOCUMENT_EXTENSIONS, type SourceDocument } from '../formats/documents';
import { toExactJson } from '../formats/exact-json';
import type { Settings } from './arguments';
import type { ClipOutput } from './clips';
import { listFolder } from './corpus-folder';
import { type Item, markClashes } from './corpus-items';
import { listManifest } from './corpus-manifest';
import { Pipeline, type OnProgress } from './pipeline';
import { describe, EXIT, Failure, usageFailure } from './failure';
import { Inputs } from './files';
import { checkIsFile, readDocument, withoutExtension } from './inputs';
import { Journal, JOURNAL_NAME } from './journal';
import {
  formatOf,
  type Output,
  prepareClips,
  prepareOutputs,
  readFormats,
  writeOutputs,
} from './outputs';
import { plural, type Status } from './status';
import { checkConfidence, remarksOn, summarize, SUSPECT_BELOW } from './summary';

interface CorpusCommand {
  input: string;
  isFolder: boolean;
  settings: Settings;
}

interface Run {
  settings: Settings;
  status: Status;
  folder: string;
  formats: FormatName[];
  inputs: Inputs;
  journal: Journal;
  pipeline: Pipeline;
  clips: ClipOutput | undefined;
}

type Outcome = 'aligned' | 'skipped' | 'failed';

/** More would only hold more recordings in memory. */
const MAX_RECORDINGS_IN_FLIGHT = 16;
const NO_EFFECT_ON_RESULTS = ['output', 'format', 'quiet', 'redo', 'threads', 'decode'];

function outputFolder({ input, isFolder, settings }: CorpusCommand): string {
  for (const [flag, value] of [
    ['--save-emissions', settings.saveEmissions],
    ['--page-audio', settings.pageAudio],
  ]) {
    if (value !== undefined) throw usageFailure(`${flag} is for one recording, not a corpus`);
  }
  const [folder, another] = settings.output ?? [];
  if (folder === undefined) return `${resolve(isFolder ? input : withoutExtension(input))}-aligned`;
  if (another === undefined && folder !== '-') {
    if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() ?? !formatOf(folder))
      return folder;
  }
  throw usageFailure('--output: expected one folder for a corpus. Choose formats with --format');
}

/** Changes when an item's files, its text or an option that shapes its results does. */
function stampOf(item: Item, { settings, pipeline }: Run): string {
  const paths = [...pipeline.filesOf(item.input), item.textPath];
  if (settings.lm !== undefined) paths.push(settings.lm);
  const files = paths.map((path) => {
    const stats = path === undefined ? undefined : statSync(path);
    return [stats?.size, stats?.mtimeMs];
  });
  const options = Object.entries(settings).filter(([name]) => !NO_EFFECT_ON_RESULTS.includes(name));
  const facts = [files, item.text, item.language, options.sort()];
  return createHash('sha256').update(toExactJson(facts)).digest('hex').slice(0, 16);
}

async function sourceOf(
  { text, textPath }: Item,
  { decode, encoding }: Settings,
): Promise<SourceDocument | undefined> {
  if (textPath !== undefined) return readDocument(textPath, encoding);
  if (typeof text === 'string') return { text: stripVTControlCharacters(text) };
  if (text !== undefined) return { text };
  if (decode) return undefined;
  const sources = `a file of the same name (${DOCUMENT_EXTENSIONS.join(', ')})`;
  throw new Failure(`no transcript: expected ${sources}, "text" in a manifest, or --decode`);
}

async function alignItem(item: Item, run: Run, onProgress: OnProgress): Promise<Outcome> {
  const { settings, formats, journal, clips } = run;
  const { id, input } = item;
  if (item.problem) throw new Failure(item.problem);
  checkIsFile(input);
  const outputs = formats.map((format): Output => ({
    format,
    path: join(run.folder, id + FORMATS[format].extension),
  }));
  const stamp = stampOf(item, run);
  const isDone =
    journal.isDone(id, stamp, formats) && outputs.every(({ path }) => existsSync(path));
  if (isDone && !settings.redo && (clips?.has(input) ?? true)) return 'skipped';

  const source = await sourceOf(item, settings);
  const language = item.language ?? settings.language ?? source?.language;
  const job = { input, name: id, outputs, source, language };
  prepareOutputs(job, settings, run.inputs);
  const align = async (path: string) => {
    const result = await run.pipeline.run(path, source?.text, { language, onProgress });
    checkConfidence(result, settings.minConfidence);
    await writeOutputs(job, result, settings);
    return result;
  };
  const result = await (clips ? clips.cut(input, align) : align(input));
  const summary = summarize(result);
  const record = (): void =>
    journal.record({ id, source: item.place, status: 'done', ...summary, formats, stamp });
  // A run that is stopped must not take a recording for done whose clips are not listed yet.
  if (clips) clips.folder.whenListed(record);
  else record();
  if (summary.confidence < SUSPECT_BELOW || summary.unconfirmed?.length) {
    run.status.note(`${item.place}: ${remarksOn(summary, job, settings.model)}`);
  }
  return 'aligned';
}

async function tryItem(item: Item, run: Run, onProgress: OnProgress): Promise<Outcome> {
  try {
    return await alignItem(item, run, onProgress);
  } catch (error) {
    if (run.pipeline.isFatal(error)) throw error;
    const message = describe(error);
    // An item with a problem may bear the id of a good one, whose record must stand.
    const id = item.problem ? '' : item.id;
    run.journal.record({ id, source: item.place, status: 'failed', error: message });
    run.status.error(message.startsWith(item.place) ? message : `${item.place}: ${message}`);
    return 'failed';
  }
}

async function alignAll(items: readonly Item[], run: Run): Promise<Record<Outcome, number>> {
  const counts = { aligned: 0, skipped: 0, failed: 0 };
  const underWay = new Map<Item, number>();
  const show = (label: string): void => {
    const done = counts.aligned + counts.skipped + counts.failed;
    const parts = [...underWay.values()].reduce((sum, part) => sum + part, 0);
    run.status.progress(label, (done + parts) / items.length, `${done} of ${items.length}`);
  };
  const work = async (item: Item): Promise<void> => {
    const outcome = await tryItem(item, run, (_, fraction = 0) => {
      underWay.set(item, Math.max(fraction, underWay.get(item) ?? 0));
      show('Aligning');
    });
    underWay.delete(item);
    counts[outcome]++;
    show(counts.aligned + underWay.size > 0 ? 'Aligning' : 'Resuming');
  };
  try {
    // While each thread hears a recording, one more is read or written.
    const concurrency = (run.settings.threads ?? countThreads()) + 1;
    await pMap(items, work, { concurrency: Math.min(concurrency, MAX_RECORDINGS_IN_FLIGHT) });
    return counts;
  } finally {
    await run.pipeline.dispose();
    run.clips?.folder.flush();
  }
}

/** Aligns a folder or a manifest with one model. It goes on past a bad file, and resumes. */
export async function runCorpus(request: CorpusCommand, status: Status): Promise<void> {
  const { input, isFolder, settings } = request;
  const folder = outputFolder(request);
  const formats = settings.format ? readFormats(settings) : (['json'] as FormatName[]);
  readCueLimits(settings);
  if (!settings.decode && (settings.lm ?? settings.hotwords) !== undefined) {
    throw usageFailure('--lm and --hotwords are for decoding. Add --decode');
  }
  const hasVocabulary = settings.vocabulary !== undefined;
  const journal = new Journal(join(folder, JOURNAL_NAME));
  const items = isFolder
    ? listFolder(input, hasVocabulary, journal.results)
    : await listManifest(input, settings.encoding);
  if (items.length === 0) throw new Failure(`${input}: found no recordings`);
  markClashes(items);

  const pipeline = new Pipeline(settings, status);
  const sources = items.flatMap((item) => [...pipeline.filesOf(item.input), item.textPath]);
  const inputs = new Inputs([input, settings.lm, ...sources]);
  inputs.prepareOutput(journal.path);
  const corpusFolder = isFolder ? input : undefined;
  const clips = prepareClips(settings, { inputs, decodes: settings.decode === true, corpusFolder });
  const run = { settings, status, folder, formats, inputs, journal, pipeline, clips };
  const { aligned, skipped, failed } = await alignAll(items, run);
  if (clips) status.note(clips.summary());

  const tally = `${plural(items.length, 'recording')}: ${aligned} aligned, ${skipped} already done`;
  if (failed === 0) return status.note(`${tally}. Results are in ${folder}`);
  throw new Failure(`${tally}, ${failed} failed. See ${journal.path}`, EXIT.someFailed);
}
