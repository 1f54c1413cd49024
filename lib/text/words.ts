import { refusal } from '../core/errors';
import { LINE_END_HYPHEN } from './hyphenation';

/** A piece of the source text. */
export interface TextSpan {
  text: string;
  charStart: number;
  charEnd: number;
}

const MAX_WORD_LENGTH = 10_000;
const WINDOW_LENGTH = 256;
/** The last segments of a window may be cut short, and are read again with the next. */
const HELD_SEGMENTS = 3;

const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}]/u;
const OPENING = /^[\p{Ps}\p{Pi}\p{Sc}¿¡]/u;
/** Most words are this simple, and need no closer look. */
const ONE_WORD = /^[“"(]?[A-Za-z]+[,.;:!?”")]*$/;
const INNER_MARKS = /(?<=[\p{L}\p{N}\p{M}])[^\p{L}\p{N}\p{M}]+(?=[\p{L}\p{N}])/gu;
const PARTING_MARK = /[—–―…,;!?،؛؟]|--|\.\.\./;
const OPENING_MARKS = /[\p{Ps}\p{Pi}\p{Sc}¿¡"'<_*]+$/u;
const ADDRESS = /:\/\/|www\.|\w@\w/;
/** Here every code unit is a grapheme. */
const PLAIN = /^[\x20-\u02ff\u0370-\u0482\u2010-\u2027\u4e00-\u9fff]*$/;

const segmenters: Partial<Record<'word' | 'grapheme', Intl.Segmenter>> = {};

/** `Intl.Segmenter` takes time quadratic in its input in Node 20, so it sees a window at a time. */
function* segment(text: string, granularity: 'word' | 'grapheme'): Generator<Intl.SegmentData> {
  // Its dictionaries go by script, so the locale makes no difference.
  const segmenter = (segmenters[granularity] ??= new Intl.Segmenter('en', { granularity }));
  for (let start = 0; start < text.length;) {
    const end = start + WINDOW_LENGTH;
    const segments = [...segmenter.segment(text.slice(start, end))];
    if (end < text.length) segments.length = Math.max(1, segments.length - HELD_SEGMENTS);
    for (const piece of segments) {
      yield piece;
      start += piece.segment.length;
    }
  }
}

/** Splits a word into what readers see as characters. */
export function graphemes(word: string): string[] {
  if (PLAIN.test(word)) return word.split('');
  return Array.from(segment(word, 'grapheme'), (piece) => piece.segment);
}

/** Punctuation stays with the word before it, and opening marks with the word after. */
function* splitUnspaced(text: string): Generator<string> {
  let word = '';
  let hasLetters = false;
  let previous = '';
  for (const { segment: piece, isWordLike } of segment(text, 'word')) {
    const continuesNumber = /\d[:/]$/.test(word.slice(-2)) && /^\d/.test(piece);
    const continuesLatin = previous === '-' && !UNSPACED.test(word.slice(-2) + piece);
    if (hasLetters && (isWordLike || OPENING.test(piece)) && !continuesNumber && !continuesLatin) {
      yield word;
      word = '';
      hasLetters = false;
    }
    word += previous = piece;
    if (word.length > MAX_WORD_LENGTH) break; // The caller refuses it.
    hasLetters ||= isWordLike === true;
  }
  yield word;
}

function wordAt(text: string, charStart: number): TextSpan {
  if (text.length > MAX_WORD_LENGTH) {
    throw refusal(
      'ERR_LIMIT_EXCEEDED',
      'text',
      `expected words of at most ${MAX_WORD_LENGTH} characters, got ${text.length} with no space at offset ${charStart}`,
    );
  }
  return { text, charStart, charEnd: charStart + text.length };
}

/** Whether punctuation with no space beside it parts two words, given what stands around it. */
function partsWords(marks: string, before: string, after: string): boolean {
  if (/\d$/.test(before) && /^\d/.test(after)) return marks.includes('—');
  if (marks.startsWith(';') && /&#?\w+$/.test(before)) return false;
  if (PARTING_MARK.test(marks)) return true;
  // These also stand inside words: "Ph.D.", "Node.js", "EU:s".
  const endsClause = marks.includes(':') || (marks.includes('.') && /\p{Ll}{2}$/u.test(before));
  return endsClause && /^\p{Lu}(?!\p{Lu})/u.test(after);
}

/** "increase—That" and "increase,That" are two words. Opening marks go with the second. */
function* splitAtPunctuation(chunk: string): Generator<string> {
  let start = 0;
  for (const { 0: marks, index } of ADDRESS.test(chunk) ? [] : chunk.matchAll(INNER_MARKS)) {
    const end = index + marks.length;
    const before = chunk.slice(Math.max(index - 8, 0), index);
    if (!partsWords(marks, before, chunk.slice(end, end + 2))) continue;
    const cut = end - (OPENING_MARKS.exec(marks.slice(-4))?.[0].length ?? 0);
    yield chunk.slice(start, cut);
    start = cut;
  }
  yield chunk.slice(start);
}

/** Whether a text is in a script that has no spaces between its words. */
export function isUnspaced(text: string): boolean {
  return UNSPACED.test(text);
}

/** What stands between spaces, with the two halves of a word that a line's end has cut. */
function* splitAtSpaces(text: string): Generator<[chunk: string, offset: number]> {
  let cut: RegExp | undefined;
  let start: number | undefined;
  for (const { 0: chunk, index } of text.matchAll(/\S+/g)) {
    const end = index + chunk.length;
    start ??= index;
    if ('-\u2010\u00ad'.includes(text[end - 1])) {
      cut ??= new RegExp(LINE_END_HYPHEN, 'uy');
      cut.lastIndex = end - 1;
      if (cut.test(text)) continue;
    }
    yield [start === index ? chunk : text.slice(start, end), start];
    start = undefined;
  }
}

/** The words of a text. Scripts without spaces are split by dictionary. */
export function* splitWords(text: string): Generator<TextSpan> {
  const hasUnspaced = isUnspaced(text);
  for (const [chunk, start] of splitAtSpaces(text)) {
    const split = hasUnspaced && isUnspaced(chunk) ? splitUnspaced : splitAtPunctuation;
    let offset = start;
    for (const word of ONE_WORD.test(chunk) ? [chunk] : split(chunk)) {
      yield wordAt(word, offset);
      offset += word.length;
    }
  }
}
