// The JSON of Whisper and its relatives.
import { refusal } from '../core/errors';
import type { AlignedSegment, Segment, TextInput } from '../transcript/segment-types';
import { checkSegments } from '../transcript/segments/text';
import type { Transcript, Word } from '../transcript/types';
import { parseExactJson, toExactJson } from './exact-json';
import { joinAll } from './join';
import { isTimed } from './times';
import { checkArguments, mended } from './transcript';

type Fields = Record<string, unknown>;

/** The list of Whisper, OpenAI, faster-whisper and WhisperX; of whisper.cpp; and of Transformers. */
const LISTS = ['segments', 'transcription', 'chunks'];

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Scripts that round a time often leave it a string. */
function toSeconds(time: unknown): unknown {
  return typeof time === 'string' && /^\d+(?:\.\d+)?$/.test(time) ? Number(time) : time;
}

function toSegment(item: unknown): unknown {
  // Until its version 1.1, a segment of faster-whisper was a tuple.
  if (Array.isArray(item) && typeof item[4] === 'string') {
    const [id, seek, start, end, text] = item as unknown[];
    return { id, seek, start, end, text };
  }
  if (!isObject(item)) return item;
  if ('start' in item) return { ...item, start: toSeconds(item.start), end: toSeconds(item.end) };
  const { offsets, timestamp } = item;
  if (isObject(offsets))
    return { ...item, start: Number(offsets.from) / 1000, end: Number(offsets.to) / 1000 };
  if (!Array.isArray(timestamp)) return item;
  const [start, end] = timestamp as unknown[];
  return { ...item, start, end };
}

/** The segments of any of these programs, checked. Errors call the list `name`. */
export function toSegments(list: readonly unknown[], name: string): Segment[] {
  const segments = list.map(toSegment);
  checkSegments(segments, name);
  return segments as Segment[];
}

/** One JSON value, or a list of them with one on each line. */
function parseValues(source: string, name: string): unknown {
  const lines = source.split(/\r\n|[\r\n]/).map((line) => line.trim());
  const filled = lines.filter(Boolean);
  if (filled.length < 2 || !filled.every((line) => line.startsWith('{') && line.endsWith('}'))) {
    return parseExactJson(source, name);
  }
  return lines.flatMap((line, at) =>
    line ? [parseExactJson(line, `${name}, line ${at + 1}`)] : [],
  );
}

/** The segments of a JSON transcript, or its text if it has only that. */
function textOf(root: unknown, name: string): TextInput {
  const fields = isObject(root) ? root : {};
  const key = LISTS.find((one) => Array.isArray(fields[one]));
  const list = Array.isArray(root) ? root : key && fields[key];
  if (typeof fields.text === 'string' && !(Array.isArray(list) && list.length > 0))
    return fields.text;
  if (!Array.isArray(list)) {
    const found = isObject(root)
      ? `the fields ${Object.keys(root).slice(0, 5).join(', ').slice(0, 80) || '(none)'}`
      : 'a single value';
    const expected = 'a list of segments with "text", or an object with such "segments"';
    throw refusal(
      'ERR_INVALID_FILE',
      name,
      `JSON of an unknown shape: expected ${expected}, got ${found}`,
    );
  }
  return toSegments(list, `${name}: ${key ?? 'segments'}`);
}

/** Reads a JSON transcript, and the language as it names it. Errors call it `name`. */
export function parseWhisper(source: string, name: string): { text: TextInput; language: unknown } {
  const root = parseValues(source, name);
  const fields = isObject(root) ? root : {};
  // whisper.cpp has it under `result`.
  const { language } = isObject(fields.result) ? fields.result : fields;
  return { text: textOf(root, name), language };
}

/** As in WhisperX, a word that could not be aligned has neither times nor a score. */
function toWhisperWord(word: Word, old: unknown): Fields {
  const isSame = isObject(old) && String(old.word).trim() === word.text;
  const speaker = isSame && typeof old.speaker === 'string' ? old.speaker : undefined;
  const times = isTimed(word) && {
    start: word.start,
    end: word.end,
    score: Number(word.confidence.toFixed(3)),
  };
  return { word: word.text, ...times, speaker };
}

/**
 * The JSON of WhisperX's `align`: `{ segments, word_segments }`. Segments keep their other fields.
 * A transcript of a plain text has a segment for each sentence.
 */
export function toWhisper(transcript: Transcript): string {
  checkArguments(transcript);
  const words = mended(transcript.words, transcript.text);
  const given: Pick<AlignedSegment, 'wordStart' | 'wordEnd'>[] =
    transcript.segments ??
    mended(transcript.sentences, transcript.text).map(
      ({ start, end, text, wordStart, wordEnd }) => ({ start, end, text, wordStart, wordEnd }),
    );
  // Its readers expect numbers, so a segment with no time starts and ends where the last one ended.
  let now = 0;
  const segments = (given as AlignedSegment[]).map(({ wordStart, wordEnd, ...fields }) => {
    const start = fields.start ?? now;
    now = fields.end ?? start;
    const old: unknown[] = Array.isArray(fields.words) ? fields.words : [];
    const own = words.slice(wordStart, wordEnd).map((word, at) => toWhisperWord(word, old[at]));
    // WhisperX's times of characters would no longer be true.
    return { ...fields, start, end: now, words: own, chars: undefined };
  });
  const list = (items: readonly unknown[], write: (item: unknown) => string): string =>
    `[${joinAll(items, (item) => `\n    ${write(item)}`, ',')}\n  ]`;
  const wordSegments = list(
    segments.flatMap((segment) => segment.words),
    JSON.stringify,
  );
  return `{\n  "segments": ${list(segments, toExactJson)},\n  "word_segments": ${wordSegments}\n}\n`;
}
