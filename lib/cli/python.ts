import { isTimed, toMilliseconds } from '../formats/times';
import {
  hasLetters,
  type Level,
  piecesAt,
  splitAtSpaces,
  splitBefore,
  type TimedPiece,
} from '../formats/transcript';
import { isUnspaced } from '../text/words';
import { spokenSpan } from '../transcript/segments/spans';
import { meanScore } from '../transcript/transcript';
import type { Transcript } from '../transcript/types';
import type { CommandLine, PythonSettings, Settings } from './arguments';
import { usageFailure } from './failure';
import { Inputs, writeOutput } from './files';
import { withoutExtension } from './inputs';
import { runRecording } from './recording';
import type { Status } from './status';

interface PythonSegment {
  start: number;
  end: number;
  text: string;
  score: number;
}

/** Low enough that a filter on the score drops text that nobody says. */
const UNSPOKEN_SCORE = -100;
/** ctc-forced-aligner splits these languages by character, whatever `--split_size` says. */
const BY_CHARACTER = ['jpn', 'chi'];

function joinLines(text: string): string {
  return text.replace(/\r\n|[\r\n\u2028]/g, ' ').trim();
}

/** Python splits at spaces and nowhere else. Scripts that have none keep their dictionary words. */
function betweenSpaces({ words }: Transcript): Omit<TimedPiece, 'confidence'>[] {
  const chunks = splitBefore(
    words.flatMap(splitAtSpaces),
    (word, previous) => previous.charEnd < word.charStart || isUnspaced(previous.text + word.text),
  );
  return chunks.map((chunk) => ({
    text: chunk.map(({ text }) => text).join(''),
    ...(spokenSpan(chunk) ?? { start: null, end: null }),
    score: meanScore(chunk),
  }));
}

/** Its readers expect numbers, so what is not spoken takes no time, where the last segment ended. */
function toSegments(transcript: Transcript, level: Level, mergeThreshold: number): PythonSegment[] {
  const items = level === 'word' ? betweenSpaces(transcript) : piecesAt(transcript, level);
  let now = items.find(isTimed)?.start ?? 0;
  return items.map((item) => {
    const text = joinLines(item.text);
    if (!isTimed(item)) {
      return { start: now, end: now, text, score: hasLetters(text) ? UNSPOKEN_SCORE : 0 };
    }
    const gap = (toMilliseconds(item.start) - toMilliseconds(now)) / 1000;
    const start = gap < mergeThreshold ? now : item.start;
    now = item.end;
    return { start, end: item.end, text, score: item.score };
  });
}

/** As Python prints a float. */
function float(value: number): string {
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

/** As `json.dump` writes it: floats stay floats, and it is ASCII, so any locale's `open` reads it. */
function pythonJson(text: string, segments: PythonSegment[]): string {
  return JSON.stringify({ text, segments }, undefined, 4)
    .replace(/^( +"(?:start|end|score)": -?\d+)(?=,?$)/gm, '$1.0')
    .replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function translate(settings: Settings & PythonSettings): Settings {
  return {
    ...settings,
    device: settings.device?.replace(/:0$/, ''),
    cpuFallback: true,
    model: settings.alignment_model ?? settings.model,
    window: settings.window_size ?? settings.window,
    context: settings.context_size ?? settings.context,
    precision: settings.compute_dtype === 'float32' ? 'float32' : settings.precision,
  };
}

/** Runs a command line of the Python package ctc-forced-aligner, and writes its two files. */
export async function runPython({ input, settings }: CommandLine, status: Status): Promise<void> {
  const { audio_path: audio, text_path: text } = settings;
  if (audio === undefined || text === undefined || input !== undefined) {
    throw usageFailure('expected both --audio_path and --text_path, and no other file argument');
  }
  const inputs = new Inputs([audio, text, settings.vocabulary]);
  const [jsonPath, linesPath] = ['.json', '.txt'].map((extension) => {
    const usual = withoutExtension(audio) + extension;
    const path = inputs.has(usual) ? `${withoutExtension(audio)}.aligned${extension}` : usual;
    if (path !== usual) status.note(`${usual} is an input, so its result goes to ${path}`);
    return path;
  });
  const request = { input: audio, transcript: text, settings: translate(settings) };
  const result = await runRecording(request, status, [jsonPath, linesPath]);

  const level = BY_CHARACTER.includes(settings.language ?? '') ? 'char' : settings.split_size;
  const segments = toSegments(result, level ?? 'word', settings.merge_threshold ?? 0);
  const lines = segments.map(({ start, end, text }) => `${float(start)}-${float(end)}: ${text}\n`);
  writeOutput(jsonPath, pythonJson(joinLines(result.text), segments));
  writeOutput(linesPath, lines.join(''));
}
