import { mismatch } from '../core/errors';
import type { Transcript } from '../transcript/types';
import { escapeCell, printable, singleLine } from './escape';
import { toExactJson } from './exact-json';
import { joinAll, joinBlocks } from './join';
import { decimalSeconds, isTimed, toMilliseconds } from './times';
import { byChannel, checkArguments, type Level, piecesAt } from './transcript';

/** Options of `toTsv`. */
export interface TsvOptions {
  /** What each row holds. Default `'word'`. */
  level?: Level | undefined;
}

/** Options of `toCtm`. */
export interface CtmOptions {
  /** The recording's name, for the first column. Spaces become underscores. Default `'audio'`. */
  name?: string | undefined;
}

const NEXT_ITEM = ',\n    ';

/**
 * One call for a block of words is much faster than a call for each. The lines are then broken
 * after each word's characters. No string can hold that pattern, since its quotes would be escaped.
 */
function wordLines(words: readonly unknown[]): string {
  return JSON.stringify(words).slice(1, -1).replaceAll(']},{"text":', `]}${NEXT_ITEM}{"text":`);
}

function itemLines(key: string, items: readonly unknown[]): string {
  if (key === 'words') return joinBlocks(items, wordLines, NEXT_ITEM);
  // Only segments hold the caller's own values, which may be bigints.
  const write = key === 'segments' ? toExactJson : JSON.stringify;
  return joinAll(items, (item) => write(item), NEXT_ITEM);
}

function jsonField([key, value]: [string, unknown]): string {
  const isList = Array.isArray(value) && value.length > 0;
  const text = isList ? `[\n    ${itemLines(key, value)}\n  ]` : JSON.stringify(value);
  return `  ${JSON.stringify(key)}: ${text}`;
}

/** The whole transcript as JSON, with a line for each word and sentence. */
export function toJson(transcript: Transcript): string {
  checkArguments(transcript);
  const fields = Object.entries(transcript).filter(([, value]) => value !== undefined);
  // Adding strings copies none of them, where `join` would copy all the words once more.
  return `{\n${fields.map(jsonField).reduce((all, field) => `${all},\n${field}`)}\n}\n`;
}

function tsvTime(seconds: number | null): string {
  return seconds === null ? '-' : decimalSeconds(toMilliseconds(seconds));
}

/** Rows of start, end, confidence and text, parted by tabs. Unspoken text has `-` for its times. */
export function toTsv(transcript: Transcript, options: TsvOptions = {}): string {
  checkArguments(transcript, options);
  return joinAll(piecesAt(transcript, options.level ?? 'word'), (segment) => {
    const times = `${tsvTime(segment.start)}\t${tsvTime(segment.end)}`;
    return `${times}\t${segment.confidence.toFixed(2)}\t${escapeCell(segment.text)}\n`;
  });
}

/** Checks the `name` option, which more than one format takes. */
export function readName(name: unknown, fallback: string): string {
  if (name === undefined || typeof name === 'string') return singleLine(name ?? '') || fallback;
  throw mismatch('ERR_INVALID_ARGUMENT', 'name', 'a string', name);
}

/** NIST's time-marked words, as Kaldi and sclite read them. Unspoken words are left out. */
export function toCtm(transcript: Transcript, options: CtmOptions = {}): string {
  checkArguments(transcript, options);
  // A space would start a new column, and a line that starts with ";;" is a comment.
  const name = readName(options.name, 'audio').replace(/ |^;/g, '_');
  const parts = byChannel(transcript).map(([channel, part]) =>
    joinAll(piecesAt(part, 'word').filter(isTimed), ({ start, end, text, confidence }) => {
      const [from, to] = [toMilliseconds(start), toMilliseconds(end)];
      const times = `${decimalSeconds(from)} ${decimalSeconds(to - from)}`;
      const word = printable(text.replace(/\s/g, '_')) || '_';
      return `${name} ${channel + 1} ${times} ${word} ${confidence.toFixed(2)}\n`;
    }),
  );
  return parts.join('');
}
