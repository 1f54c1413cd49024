// Finds a reader who has left the text. The search itself pays for each letter that it skips, so it
// would need about as much speech as was skipped before it followed.
import type { Pacer } from '../../core/pacer';
import type { SpelledText } from '../search-text';
import { layOutTokens, type TokenRow } from '../token-row';

/** How far the reader is looked for, in tokens: for letters, some minutes back and an hour ahead. */
const [REACH_BACK, REACH_AHEAD] = [5000, 50_000];
/** Only the latest heard tokens are looked for. */
const MOST_TOKENS = 40;
/** A heard token that is written gains 1. Any difference loses this. */
const DIFFERENCE = 1;
/** The score, in letters, that tells a nearby match from chance. */
const LEAST_SCORE = 6;

/** Where some heard tokens stand in the text. */
export interface Sighting {
  /** The word in which the match begins. */
  word: number;
  /** How many of the heard tokens come before the match. */
  unmatched: number;
}

/** Each doubling of the text that is searched lets chance match about one letter more. */
export function chanceLetters(words: number): number {
  return Math.log2(2 + Math.abs(words));
}

export class Locator {
  private constructor(
    private readonly row: TokenRow,
    private readonly lettersPerToken: number,
  ) {}

  static async of({ words, alphabet }: SpelledText, pacer: Pacer): Promise<Locator> {
    return new Locator(await layOutTokens(words, pacer), alphabet.lettersPerToken);
  }

  /** How many letters it takes to say the words from one up to another. */
  letters(from: number, to: number): number {
    const { firstToken } = this.row;
    return (firstToken[to] - firstToken[from]) * this.lettersPerToken;
  }

  /** The best local alignment (Smith-Waterman) that ends with the last heard token, favouring those near a word. */
  find(allHeard: Int32Array, near: number): Sighting | undefined {
    const { tokens, wordOf, firstToken } = this.row;
    const { lettersPerToken } = this;
    const heard = allHeard.subarray(-MOST_TOKENS);
    const count = heard.length;
    if (count * lettersPerToken <= LEAST_SCORE) return undefined;
    // For each number of heard tokens: the best score, and where in both its match began.
    const scores = new Float32Array(count + 1);
    const origins = new Int32Array(count + 1);
    let [best, bestOrigin] = [LEAST_SCORE, -1];
    const first = Math.max(firstToken[near] - REACH_BACK, 0);
    const end = Math.min(firstToken[near] + REACH_AHEAD, tokens.length);
    for (let at = first; at < end; at++) {
      let diagonal = 0;
      let diagonalOrigin = 0;
      for (let i = 1; i <= count; i++) {
        let score = diagonal + (heard[i - 1] === tokens[at] ? 1 : -DIFFERENCE);
        let origin = diagonal > 0 ? diagonalOrigin : at * MOST_TOKENS + i - 1;
        diagonal = scores[i];
        diagonalOrigin = origins[i];
        const gap = scores[i - 1] > diagonal ? i - 1 : i;
        if (scores[gap] - DIFFERENCE > score) {
          score = scores[gap] - DIFFERENCE;
          origin = origins[gap];
        }
        scores[i] = score > 0 ? score : 0;
        origins[i] = origin;
      }
      if (scores[count] * lettersPerToken <= best) continue;
      const score = scores[count] * lettersPerToken - chanceLetters(wordOf[at] - near);
      if (score > best) [best, bestOrigin] = [score, origins[count]];
    }
    if (bestOrigin < 0) return undefined;
    return {
      word: wordOf[Math.floor(bestOrigin / MOST_TOKENS)],
      unmatched: allHeard.length - count + (bestOrigin % MOST_TOKENS),
    };
  }
}
