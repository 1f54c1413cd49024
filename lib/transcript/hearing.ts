import type { Timeline } from '../emissions/described';
import { idsToWords } from '../emissions/vocabulary';
import type { FrameSpan } from '../emissions/word-edges';
import type { Alphabet } from '../text/alphabet';
import { SCRIPT } from '../text/symbols';
import type { Placement } from './addon';

/** Letters further apart than this are not of one word. */
const WORD_GAP_SECONDS = 0.2;

/** Heard letters that sound like one word: rows `first` up to `last` of `Placement.heard`. */
export interface HeardWord extends FrameSpan {
  first: number;
  last: number;
}

/** Returns a function that gives the first of `starts` at or after a frame, without a search. */
function indexByFrame(starts: Uint32Array, frames: number): (frame: number) => number {
  const rows = new Uint32Array(frames + 1);
  for (let frame = 0, row = 0; frame <= frames; frame++) {
    while (row < starts.length && starts[row] < frame) row++;
    rows[frame] = row;
  }
  return (frame) => rows[Math.min(frame, frames)];
}

/** What the model heard in any stretch of frames, whatever the text says. */
export class Hearing {
  readonly heard: Placement['heard'];
  readonly frames: number;
  readonly frameSeconds: number;
  /** What each symbol writes. */
  readonly letters: readonly string[];
  /** The first row of `heard` that starts at or after a frame. */
  readonly rowAt: (frame: number) => number;
  private readonly greedyRowAt: (frame: number) => number;
  private readonly columns: Uint32Array;

  constructor(
    { heard, greedy }: Placement,
    readonly alphabet: Alphabet,
    { frames, frameSeconds }: Timeline,
  ) {
    [this.heard, this.columns] = [heard, greedy.column];
    this.rowAt = indexByFrame(heard.start, frames);
    this.greedyRowAt = indexByFrame(greedy.start, frames);
    [this.frames, this.frameSeconds] = [frames, frameSeconds];
    this.letters = alphabet.listSymbols();
  }

  isLetter(row: number): boolean {
    return this.heard.symbol[row] !== SCRIPT.SEPARATOR;
  }

  /** In the model's own spelling, with spaces between words. */
  text(start: number, end: number): string {
    const ids = this.columns.subarray(this.greedyRowAt(start), this.greedyRowAt(end));
    return idsToWords(this.alphabet.table, ids)
      .map(({ text }) => text)
      .join(' ');
  }

  separator(start: number, end: number): FrameSpan | undefined {
    const { heard } = this;
    for (let row = this.rowAt(start); heard.start[row] < end; row++) {
      if (!this.isLetter(row))
        return { start: heard.start[row], end: Math.min(heard.end[row], end) };
    }
    return undefined;
  }

  /** Whether nothing between two frames marks the end of a word. */
  isUnbroken(start: number, end: number): boolean {
    return (end - start) * this.frameSeconds <= WORD_GAP_SECONDS && !this.separator(start, end);
  }

  words(start: number, end: number): HeardWord[] {
    const { heard } = this;
    const words: HeardWord[] = [];
    for (let row = this.rowAt(start); heard.start[row] < end; row++) {
      if (!this.isLetter(row)) continue;
      let word = words.at(-1);
      if (!word || !this.isUnbroken(word.end, heard.start[row])) {
        words.push((word = { start: heard.start[row], end: 0, first: row, last: row }));
      }
      word.end = Math.min(heard.end[row], end);
      word.last = row + 1;
    }
    return words;
  }
}
