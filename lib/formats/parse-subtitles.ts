import { mismatch, refusal } from '../core/errors';
import type { Segment } from '../transcript/segment-types';
import { joinSegments, type TextRange } from '../transcript/segments/text';
import { singleLine, WORD_JOINER } from './escape';
import { countCarriedLines } from './rolling';

/** A cue of a subtitle file. `charStart` and `charEnd` point into `Subtitles.text`. */
export interface SourceCue extends Readonly<TextRange> {
  /** The times that the file gave it, in seconds. */
  readonly start: number;
  readonly end: number;
  /** What stands between the cue before and this one's times: numbers, names, notes, styles. */
  readonly before: string;
  /** What follows the times on their line. */
  readonly settings: string;
  /** Its lines as written, markup and all. */
  readonly payload: string;
  /** The length of the payload's first part that repeats the cue before, in rolling captions. */
  readonly carried: number;
}

/** An SRT, WebVTT or LRC file, taken apart for retiming. */
export interface Subtitles {
  readonly format: 'srt' | 'vtt' | 'lrc';
  /** What to align: each cue's own words, without markup, and its old times. */
  readonly segments: readonly Segment[];
  /** The same words as one text. */
  readonly text: string;
  /** Whether each cue shows the line before again, as YouTube's do. */
  readonly isRolling: boolean;
  readonly cues: readonly SourceCue[];
  /** What follows the last cue. */
  readonly after: string;
}

type SubtitleFormat = 'srt' | 'vtt';

/** A cue as a reader finds it. `text` is what is said in it. */
type ReadCue = Omit<SourceCue, keyof TextRange | 'carried'> & {
  text: string;
  carried?: number;
  speaker?: string | undefined;
};

/** A line of times, and its place among the file's lines. */
type TimingLine = Pick<SourceCue, 'start' | 'end' | 'settings'> & { at: number };

const TIME = String.raw`(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,:](\d+))?`;
const TIMING_LINE = new RegExp(String.raw`^\s*${TIME}\s*--?>\s*${TIME}(\s.*)?$`);
const BROKEN_TIMING_LINE = /^\s*-?\d+:\d.{0,20}-->|-->\s*\d+:\d+:\d/;
const CUE_NUMBER = /^\s*\d+\s*$/;
const VTT_BLOCK = /^(?:NOTE|STYLE|REGION)(?:\s|$)/;
const VTT_SIGNATURE = /^\s*WEBVTT(?:\s|$)/;
/** Readings above Chinese characters repeat the word, and nobody says it twice. */
const RUBY_TEXT = /<rt>[^<>]*/g;
const VOICE = /^\s*<v(?:\.[^\s<>]*)?\s([^<>]+)>/;
const MAY_HAVE_MARKUP = /[<{\\&\u2060]/;
const MARKUP: Record<SubtitleFormat, RegExp> = {
  srt: /<\/?(?:[bius]|font|span)(?:\s[^<>]*)?>|(?<!\\)\{\\[^{}]*\}/gi,
  vtt: /<\/?[a-z\d][^<>]*>|\{\\an\d\}/gi,
};

/** Whether a text is SRT or WebVTT, and not prose. */
export function looksLikeSubtitles(source: string): boolean {
  const firstLines = source.trimStart().split(/[\r\n]+/, 2);
  return VTT_SIGNATURE.test(source) || firstLines.some((line) => TIMING_LINE.test(line));
}

function decodeEntities(text: string): string {
  if (!text.includes('&')) return text;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- its tables are slow to load
  const entities = require('entities/decode') as typeof import('entities/decode');
  return entities.decodeHTMLStrict(text);
}

/** What a player shows of a cue's lines. */
export function plainText(payload: string, format: SubtitleFormat): string {
  if (!MAY_HAVE_MARKUP.test(payload)) return payload;
  const bare = payload
    .replace(RUBY_TEXT, '')
    .replace(/<br ?\/?>|\\N/g, '\n')
    .replace(MARKUP[format], '');
  return decodeEntities(bare).replaceAll(`\\{${WORD_JOINER}`, '{').replaceAll(WORD_JOINER, '');
}

/** The time whose four fields begin at `at` in a match of `TIMING_LINE`. */
function toSeconds(fields: readonly string[], at: number): number {
  const seconds = Number(`${fields[at + 2]}.${fields[at + 3] ?? 0}`);
  return Number(fields[at] ?? 0) * 3600 + Number(fields[at + 1]) * 60 + seconds;
}

function findTimingLines(lines: readonly string[], name: string): TimingLine[] {
  const found: TimingLine[] = [];
  lines.forEach((line, at) => {
    if (!line.includes('->')) return;
    const fields = TIMING_LINE.exec(line);
    if (fields) {
      const settings = fields[9]?.trim() ?? '';
      found.push({ at, start: toSeconds(fields, 1), end: toSeconds(fields, 5), settings });
    } else if (BROKEN_TIMING_LINE.test(line)) {
      const expected = 'times such as 00:01:02,500 --> 00:01:04,000';
      throw mismatch('ERR_INVALID_FILE', `${name}, line ${at + 1}`, expected, line);
    }
  });
  return found;
}

/**
 * Where the payload that starts at line `from` ends, given the next timing line. A blank line does
 * not end it: people leave them inside cues, and leave them out between cues.
 */
function payloadEnd(lines: readonly string[], from: number, next: number, isVtt: boolean): number {
  const isBlank = (at: number): boolean => lines[at].trim() === '';
  let end = next;
  if (next < lines.length) {
    let label = next - 1;
    while (label > from && isBlank(label)) label--;
    const isNumber = label > from && CUE_NUMBER.test(lines[label]);
    const isName = isVtt && label === next - 1 && label > from && lines[label - 1] === '';
    if (isName || (isNumber && (label === next - 1 || isBlank(label - 1)))) end = label;
  }
  for (let at = from + 1; isVtt && at < end; at++) {
    if (isBlank(at - 1) && VTT_BLOCK.test(lines[at])) end = at;
  }
  while (end > from && isBlank(end - 1)) end--;
  return end;
}

/** Joins the cues' words into a text and segments. */
export function toSubtitles(
  format: Subtitles['format'],
  read: readonly ReadCue[],
  after: string,
  isRolling = false,
): Subtitles {
  const segments = read.map(({ start, end, text, speaker }) =>
    speaker ? { start, end, text, speaker } : { start, end, text },
  );
  const { text, ranges } = joinSegments(segments);
  const cues = read.map(({ start, end, before, settings, payload, carried = 0 }, at) => ({
    start,
    end,
    before,
    settings,
    payload,
    carried,
    charStart: ranges[at].charStart,
    charEnd: ranges[at].charEnd,
  }));
  return { format, text, segments, cues, after, isRolling };
}

function isFilled(line: string): boolean {
  return line.trim() !== '';
}

/** The length of a payload's lines, up to the first that shows something new. */
function carriedLength(
  lines: readonly string[],
  carriedLines: number,
  format: SubtitleFormat,
): number {
  let carried = 0;
  let left = carriedLines;
  for (const line of lines) {
    const isShown = isFilled(plainText(line, format));
    if (isShown && left-- === 0) break;
    carried += line.length + 1;
  }
  return Math.min(carried, lines.join('\n').length);
}

/** Takes an SRT or WebVTT file apart. Its times may be wrong, equal or all zero. Errors call it `name`. */
export function parseSubtitles(source: string, name = 'subtitles'): Subtitles {
  if (typeof source !== 'string') {
    throw mismatch('ERR_INVALID_ARGUMENT', 'source', 'the text of an SRT or WebVTT file', source);
  }
  const format = VTT_SIGNATURE.test(source) ? 'vtt' : 'srt';
  const lines = source.split(/\r\r?\n|[\r\n]/);
  const timingLines = findTimingLines(lines, name);
  if (timingLines.length === 0) {
    throw refusal(
      'ERR_INVALID_FILE',
      name,
      'found no line of times, such as 00:01:02,500 --> 00:01:04,000',
    );
  }
  let taken = 0;
  const blocks = timingLines.map(({ at, start, end, settings }, index) => {
    const before = `${lines.slice(taken, at).join('\n')}\n`.trimStart();
    taken = payloadEnd(lines, at + 1, timingLines[index + 1]?.at ?? lines.length, format === 'vtt');
    const spaceAfter = /^\s+$/.test(lines[taken] ?? '') && lines[taken + 1]?.trim() === '' ? 1 : 0;
    const written = lines.slice(at + 1, taken + spaceAfter);
    const shown = written.map((line) => singleLine(plainText(line, format))).filter(Boolean);
    return { start, end, before, settings, written, lines: shown };
  });
  const carriedLines = countCarriedLines(blocks);
  const cues = blocks.map(({ start, end, before, settings, written }, at): ReadCue => {
    // In rolling WebVTT, a line of one space keeps the other line in its place.
    const kept = written.filter(carriedLines && format === 'vtt' ? Boolean : isFilled);
    const payload = kept.join('\n');
    const carried = carriedLines ? carriedLength(kept, carriedLines[at], format) : 0;
    const own = payload.slice(carried);
    return {
      start,
      end,
      before,
      settings,
      payload,
      carried,
      text: plainText(own, format),
      speaker: VOICE.exec(own)?.[1].trim(),
    };
  });
  return toSubtitles(
    format,
    cues,
    lines.slice(taken).join('\n').trim(),
    carriedLines !== undefined,
  );
}
