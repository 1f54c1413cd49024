import { bisect } from '../../core/bisect';
import type { Pacer } from '../../core/pacer';

/** Strings are told apart by this many symbols at most. */
const DEPTH = 24;
/** A string that stands in more places than this says little about where a reader is. */
const MAX_PLACES = 8;

/** A string that is rare in the text. */
export interface Seed {
  length: number;
  /** Where the text has it. */
  places: Uint32Array;
}

/** Finds strings of symbols in a text. It is a suffix array, sorted to a fixed depth. */
export class TextIndex {
  private constructor(
    readonly symbols: Int32Array,
    private readonly suffixes: Uint32Array,
  ) {}

  /** `symbols` are above 0, which stands for the end of the text. */
  static async build(symbols: Int32Array, pacer: Pacer): Promise<TextIndex> {
    const largest = symbols.reduce((most, symbol) => Math.max(most, symbol), 0);
    let suffixes = new Uint32Array(symbols.length).map((_, at) => at);
    let sorted = new Uint32Array(symbols.length);
    // A radix sort, from the last symbol to the first.
    const offsets = Array.from({ length: DEPTH }, (_, pass) => DEPTH - 1 - pass);
    await pacer.each(offsets, (offset) => {
      const symbolAt = (at: number) => (at + offset < symbols.length ? symbols[at + offset] : 0);
      const next = new Uint32Array(largest + 2);
      for (let at = 0; at < symbols.length; at++) next[symbolAt(at) + 1]++;
      for (let symbol = 1; symbol < next.length; symbol++) next[symbol] += next[symbol - 1];
      for (let at = 0; at < symbols.length; at++)
        sorted[next[symbolAt(suffixes[at])]++] = suffixes[at];
      [suffixes, sorted] = [sorted, suffixes];
    });
    return new TextIndex(symbols, suffixes);
  }

  /**
   * The shortest string from `start` that is rare in the text. Its length so suits any alphabet
   * and any size of text, and is as likely as can be to have been heard without a slip.
   */
  seedAt(heard: ArrayLike<number>, start: number, shortest: number): Seed | undefined {
    let [low, high] = [0, this.suffixes.length];
    for (let length = 1; start + length <= heard.length; length++) {
      const symbol = heard[start + length - 1];
      low = this.firstFrom(symbol, length - 1, low, high);
      high = this.firstFrom(symbol + 1, length - 1, low, high);
      if (low === high) break;
      if ((high - low <= MAX_PLACES && length >= shortest) || length === DEPTH)
        return { length, places: this.suffixes.subarray(low, Math.min(high, low + MAX_PLACES)) };
    }
    return undefined;
  }

  /** Whether most of a stretch of the text also stands elsewhere in it. */
  recurs(start: number, end: number): boolean {
    const length = Math.min(DEPTH, end - start);
    let votes = 0;
    for (let at = start; at + length <= end; at++)
      votes += this.seedAt(this.symbols, at, length)?.places.length === 1 ? -1 : 1;
    return votes >= 0;
  }

  /** The first suffix of a range that has `symbol`, or a later one, at `offset`. */
  private firstFrom(symbol: number, offset: number, low: number, high: number): number {
    const { symbols, suffixes } = this;
    return (
      low + bisect(high - low, (step) => (symbols[suffixes[low + step] + offset] ?? 0) < symbol)
    );
  }
}
