// LRC lyrics: "[01:02.50]A line", where each word may have a time too, as "<01:02.90>".
import { mismatch, refusal } from '../core/errors';
import { spokenSpan } from '../transcript/segments/spans';
import type { Transcript } from '../transcript/types';
import {
  type Cue,
  cuesOfWords,
  type CueWord,
  joinWords,
  readCueLimits,
  toCues,
  toCueWords,
} from './cues';
import { WORD_JOINER } from './escape';
import { type Subtitles, toSubtitles } from './parse-subtitles';
import { retimeCues } from './retime';
import { withShownSegments } from './segments';
import type { SubtitleOptions } from './subtitles';
import { isTimed, toCentiseconds } from './times';
import { checkArguments, lineSplitter, mended, splitBefore } from './transcript';

const WORD_TIME = /[<[]\d+:\d\d(?:[.:]\d+)?[>\]]/g;
/** The parser would drop this, as in "[00:10.00][Chorus]", for a tag that it does not know. */
const BRACKET_AFTER_TIME = /^(?:\s*\[\d[\d:.\s]*\])+\s*(?=\[\D)/;
/** A line has no end but the next one's start, which may come after a long solo. */
const MAX_LINE_SECONDS = 10;
/** A longer line is prose, and is broken as a subtitle would be. */
const MAX_VERSE_LENGTH = 100;

/** Whether a text is LRC. A transcript's own times, as "[00:12]", have no fractions. */
export function looksLikeLrc(source: string): boolean {
  return /^\s*(?:\[\w+:[^\]\n]*\]\s*){0,50}\[\d+:\d\d\.\d+\]/.test(source);
}

/** Takes an LRC file apart, with a cue for each time that a line is sung. Errors call it `name`. */
export function parseLrc(source: string, name: string): Subtitles {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few runs read lyrics
  const { Lrc } = require('lrc-kit') as typeof import('lrc-kit');
  const lines: { start: number; text: string }[] = [];
  const tags: string[] = [];
  let [offset, hasTimes, hasRepeats] = [0, false, false];
  for (const [at, written] of source.split(/\r\n|[\r\n]/).entries()) {
    // A line at a time, since the parser passes over those that have no time.
    const { lyrics, info } = Lrc.parse(written.replace(BRACKET_AFTER_TIME, `$&${WORD_JOINER}`), {
      enhanced: false,
    });
    if (lyrics.length > 0) {
      const text = lyrics[0].content
        .replace(WORD_TIME, '')
        .replaceAll(WORD_JOINER, '')
        .replace(/\s+/g, ' ')
        .trim();
      for (const { timestamp } of lyrics) lines.push({ start: timestamp, text });
      hasTimes = true;
      hasRepeats ||= lyrics.length > 1;
    } else if (/^\s*\[-?\d/.test(written)) {
      throw mismatch(
        'ERR_INVALID_FILE',
        `${name}, line ${at + 1}`,
        'a time such as [01:02.50]',
        written,
      );
    } else if ('offset' in info) {
      offset = Number(info.offset) / 1000 || 0;
    } else if (/^\s*(?:\[[\w#]+\s*:.*\]|#.*)\s*$/.test(written)) tags.push(`${written.trim()}\n`);
    else if (written.trim()) lines.push({ start: lines.at(-1)?.start ?? 0, text: written.trim() });
  }
  if (!hasTimes)
    throw refusal('ERR_INVALID_FILE', name, 'found no line with a time, such as [01:02.50]');
  if (hasRepeats) lines.sort((a, b) => a.start - b.start);
  const cues = lines.flatMap(({ start, text }, at) => {
    const end = Math.min(lines[at + 1]?.start ?? Infinity, start + MAX_LINE_SECONDS);
    const times = { start: Math.max(start - offset, 0), end: Math.max(end - offset, 0) };
    return text ? { ...times, before: '', settings: '', payload: text, text } : [];
  });
  if (cues.length > 0) cues[0].before = tags.join('');
  return toSubtitles('lrc', cues, '');
}

function lrcTime(seconds: number): string {
  const centiseconds = toCentiseconds(seconds);
  const minutes = String(Math.floor(centiseconds / 6000)).padStart(2, '0');
  return `${minutes}:${((centiseconds % 6000) / 100).toFixed(2).padStart(5, '0')}`;
}

/** LRC has no escapes. A word joiner keeps a bracket from being read as a tag. */
function escapeLrc(text: string): string {
  return text.replace(/[<[](?=\d)/g, `$&${WORD_JOINER}`);
}

/** A cue for each line of verse, whole. Prose is broken as subtitles are. */
function lyricCues(transcript: Transcript, options: SubtitleOptions): Cue[] {
  const limits = readCueLimits(options);
  if (options.retime) return retimeCues(transcript, options.retime, limits);
  if (options.keepLines === false) return toCues(transcript, options);
  const sentenceStarts = new Set(transcript.sentences.map(({ charStart }) => charStart));
  const words = mended(withShownSegments(transcript).words, transcript.text);
  const cues = lineSplitter(transcript)(words).flatMap((line) => {
    const isVerse =
      line.length < words.length &&
      line[line.length - 1].charEnd - line[0].charStart <= MAX_VERSE_LENGTH;
    const span = spokenSpan(line);
    if (isVerse && span) return { ...span, lines: [toCueWords(line)] };
    const sentences = splitBefore(line, ({ charStart }) => sentenceStarts.has(charStart));
    return sentences.flatMap((sentence) => cuesOfWords(sentence, limits));
  });
  return cues.sort((a, b) => a.start - b.start);
}

/** LRC lyrics, with the time of each word and of each line's end. */
export function toLrc(transcript: Transcript, options: SubtitleOptions = {}): string {
  checkArguments(transcript, options);
  const { wordTimes = true, retime } = options;
  const { maxPause } = readCueLimits(options);
  const cues = lyricCues(transcript, options).filter(({ lines }) => lines.length > 0);
  const rows = cues.map(({ start, end, lines }, at) => {
    const words = lines.flatMap((line) =>
      line.map((word, at) => (at > 0 ? word : { ...word, spaceBefore: true })),
    );
    const tag = (seconds: number): string => `<${lrcTime(Math.max(seconds, start))}>`;
    const write = (word: CueWord): string =>
      (wordTimes && isTimed(word) ? tag(word.start) : '') + escapeLrc(word.text);
    const text = joinWords(words, write).replace(/^(?=\[)/, WORD_JOINER);
    const spokenEnd = wordTimes ? spokenSpan(words)?.end : undefined;
    // A line stays on until the next, so an empty one clears the screen for a long pause.
    const clearing =
      (cues[at + 1]?.start ?? Infinity) - end > maxPause ? `[${lrcTime(end)}]\n` : '';
    return `[${lrcTime(start)}]${text}${spokenEnd === undefined ? '' : tag(spokenEnd)}\n${clearing}`;
  });
  return (retime?.format === 'lrc' ? (retime.cues[0]?.before ?? '') : '') + rows.join('');
}
