import { isAbbreviation } from './abbreviations';
import type { TextSpan } from './words';

/** What comes before a word: more of its sentence, a sentence's end, or the edge of a label. */
export type Break = 'none' | 'sentence' | 'label-start' | 'label-end';

/** Lines longer than this were not wrapped to a width. */
const WIDEST_WRAP = 100;
/** A line this much shorter than the longest was ended on purpose. */
const SHORT_LINE = 0.6;
const MAX_LABEL_WORDS = 4;
/** Words are judged by their ends, which keeps the patterns below linear. */
const EDGE_LENGTH = 16;

const TERMINAL = /[\p{Sentence_Terminal}…]/u;
const ENDING = /([\p{Sentence_Terminal}…]+)[^\p{L}\p{N},;:]*$/u;
const LOWER_START = /^[^\p{L}\p{N}]*\p{Ll}/u;
const LINE_BREAK = /[\r\n\u2028\u2029]/;
const PARAGRAPH_BREAK = /(\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|[\u2029\f]/;
const CLOSING_ONLY = /^[\p{Pe}\p{Pf}\p{Sentence_Terminal}]+$/u;
/** Always ends a sentence, even after what looks like a label. */
export const PARAGRAPH_SEPARATOR = '\u2029';
/** Captions mark a change of speaker so. */
const NEW_SPEAKER = '>>';
const TIMESTAMP = /^\d+(:\d\d)+([.,]\d+)?$/;

/** Finds where sentences, headings and speakers' turns begin. */
export class BreakFinder {
  private readonly hasCapitals: boolean;
  private readonly hasPunctuation: boolean;
  private readonly longestLine: number;
  private lineStart = 0;
  private sentenceStart = 0;
  private labelEnd = -1;

  constructor(
    private readonly text: string,
    private readonly words: readonly TextSpan[],
  ) {
    this.hasCapitals = /\p{Lu}/u.test(text);
    this.hasPunctuation = TERMINAL.test(text);
    this.longestLine = text
      .split(LINE_BREAK)
      .reduce((most, line) => Math.max(most, line.length), 0);
  }

  /** Call for each word in turn. */
  before(index: number): Break {
    if (index < this.labelEnd) return 'none';
    const word = this.words[index];
    const gap =
      index === 0 ? '\n\n' : this.text.slice(this.words[index - 1].charEnd, word.charStart);
    if (index === this.labelEnd && !gap.includes(PARAGRAPH_SEPARATOR)) return 'label-end';
    const startsLine = gap !== ' ' && LINE_BREAK.test(gap);
    const startsSentence =
      (gap !== ' ' && PARAGRAPH_BREAK.test(gap)) ||
      word.text.startsWith(NEW_SPEAKER) ||
      this.followsFullStop(index) ||
      (startsLine && this.followsEndedLine(index));
    if (startsLine) this.lineStart = word.charStart;
    if (!startsLine && !startsSentence) return 'none';
    this.labelEnd = this.findLabelEnd(index, startsLine, startsSentence);
    if (this.labelEnd < 0 && !startsSentence) return 'none';
    this.sentenceStart = index;
    return this.labelEnd < 0 ? 'sentence' : 'label-start';
  }

  private continuesInLowerCase(index: number): boolean {
    return this.hasCapitals && LOWER_START.test(this.words[index].text);
  }

  private followsFullStop(index: number): boolean {
    // French sets a space before a closing quote, which makes the quote a word.
    const isQuote = index > 1 && this.words[index - 1].text === '»';
    const { text } = this.words[index - (isQuote ? 2 : 1)];
    // Most words end in a small letter, and need no closer look.
    if (text[text.length - 1] >= 'a' && text[text.length - 1] <= 'z') return false;
    const previous = text.slice(-EDGE_LENGTH);
    const ending = ENDING.exec(previous);
    if (!ending) return false;
    const next = this.words[index].text;
    if (CLOSING_ONLY.test(next)) return false;
    if (/[。！？]/.test(ending[1])) return true;
    if (this.continuesInLowerCase(index)) return false;
    if (ending[0] !== '.') return true;
    const stem = previous.slice(0, ending.index).replace(/^[^\p{L}\p{N}]+/u, '');
    const numbersItem = index - 1 === this.sentenceStart && /^\d{1,2}$/.test(stem);
    return !numbersItem && !isAbbreviation(stem, next);
  }

  private followsEndedLine(index: number): boolean {
    if (!this.hasPunctuation) return true;
    const previous = this.words[index - 1];
    if (this.continuesInLowerCase(index) || /[,;.，、]$/.test(previous.text)) return false;
    const length = previous.charEnd - this.lineStart;
    return this.longestLine > WIDEST_WRAP || length < SHORT_LINE * this.longestLine;
  }

  /** The word after a label such as "SPEAKER 2:" or "00:12" that starts here, or -1. */
  private findLabelEnd(start: number, startsLine: boolean, startsSentence: boolean): number {
    if (startsLine && startsSentence && TIMESTAMP.test(this.words[start].text)) return start + 1;
    const end = Math.min(this.words.length, start + MAX_LABEL_WORDS);
    for (let index = start; index < end; index++) {
      const { text, charStart } = this.words[index];
      const gap = index > start ? this.text.slice(this.words[index - 1].charEnd, charStart) : '';
      if (this.continuesInLowerCase(index) || LINE_BREAK.test(gap)) break;
      if (/[:：]$/.test(text)) return index + 1;
      if (/[,;，]$/.test(text) || (index + 1 < end && this.followsFullStop(index + 1))) break;
    }
    return -1;
  }
}
