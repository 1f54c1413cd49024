// Two questions make a confidence. Does the model agree with these letters more than chance would?
// And did it clearly hear something else? The first tells the right text from a wrong one, however
// badly the model hears. The second catches "park" for "dark", where it hears well.
import { SCRIPT } from '../text/symbols';
import type { Placement } from './addon';
import { roundScore } from './characters';
import type { Hearing } from './hearing';
import type { WordStretch } from './stretches';
import type { Word } from './types';

/** How the letters of some text compare with the sound. */
export interface Match {
  /** The written tokens, and the heard ones that are not written. Wildcards are not counted. */
  tokens: number;
  /** How many of them the model agrees with. A near miss counts for a part. */
  agreed: number;
  /** The evidence that something else was said, in nats. For several words, that of the worst. */
  contradiction: number;
}

/** A token whose regret is this many nats counts as 1/e agreed. */
const NEAR_MISS = 3;
/** In loud noise a wrong text gets nearly half of its tokens agreed, by near misses. */
const EVEN_SHARE = 0.52;
/** A model's own slips seldom have a larger regret than the first. Past the second, it means no more. */
const [SLIP_REGRET, SURE_REGRET] = [6, 14];
/** The contradiction at which a word is as likely as not to have been said as written. */
const EVEN_CONTRADICTION = 3.3;
/** The weight of a difference that may be one of spelling alone. */
const SLIGHT = 0.35;
/** A word with less of its tokens agreed was not so much as hinted at, however short it is. */
const FAINTEST_SHARE = 0.15;
/** Letters that spelling uses for like sounds. */
const VOWELS = 'aeiouyhw';
const ALIKE = [VOWELS, 'ckqgx', 'cszx', 'gj', 'dt', 'bpfv', 'mn'];

/** An undefined letter is one that was not heard, or not written. */
function contradictionOf(
  regret: number,
  written: string | undefined,
  heard: string | undefined,
  endsWord: boolean,
): number {
  // A final S is loud, and no matter of spelling: it makes "whale" into "whales".
  if (endsWord && (written ?? '') + (heard ?? '') === 's') return regret;
  const excess = Math.min(regret, SURE_REGRET) - SLIP_REGRET;
  if (excess <= 0) return 0;
  if (written === undefined || heard === undefined) {
    return excess * SLIGHT * (VOWELS.includes(written ?? heard ?? '') ? SLIGHT : 1);
  }
  return ALIKE.some((group) => group.includes(written) && group.includes(heard))
    ? excess * SLIGHT
    : excess;
}

export function matchWord(
  stretch: WordStretch,
  { units, tokens }: Placement,
  hearing: Hearing,
): Match {
  const { heard, letters } = hearing;
  const match = { tokens: 0, agreed: 0, contradiction: 0 };
  let row = hearing.rowAt(stretch.start);
  let isWritten = false;
  // Before another S, as in "this staff", a word's own cannot be told.
  const after = hearing.rowAt(stretch.end);
  const plainEnd =
    letters[heard.symbol[hearing.isLetter(after) ? after : after + 1]] === 's'
      ? Infinity
      : stretch.end;
  const addUnwrittenBefore = (frame: number): void => {
    for (; heard.end[row] <= frame; row++) {
      if (!hearing.isLetter(row)) continue;
      match.tokens += 1 - Math.exp(-heard.regret[row] / NEAR_MISS);
      match.contradiction += contradictionOf(
        heard.regret[row],
        undefined,
        letters[heard.symbol[row]],
        heard.end[row] >= plainEnd,
      );
    }
  };
  for (const { pronunciation, row: unitRow } of stretch.units) {
    pronunciation.symbols.forEach((symbol, offset) => {
      const token = units.firstToken[unitRow] + offset;
      addUnwrittenBefore(tokens.start[token]);
      const isHeard = heard.start[row] < tokens.end[token] && hearing.isLetter(row);
      const instead = isHeard ? letters[heard.symbol[row]] : undefined;
      while (heard.start[row] < tokens.end[token]) row++;
      if (symbol < SCRIPT.FIRST_LETTER) return;
      isWritten = true;
      match.tokens++;
      match.agreed += Math.exp(-tokens.regret[token] / NEAR_MISS);
      match.contradiction += contradictionOf(
        tokens.regret[token],
        letters[symbol],
        instead,
        tokens.end[token] >= plainEnd && symbol !== pronunciation.symbols[offset - 1],
      );
    });
  }
  addUnwrittenBefore(stretch.end);
  const absence = isWritten ? 1 - match.agreed / match.tokens / FAINTEST_SHARE : 0;
  match.contradiction = Math.max(match.contradiction, 2 * EVEN_CONTRADICTION * absence);
  match.contradiction *= units.clarity[stretch.units[0].row];
  return match;
}

/** So many written tokens that nobody says. */
export function unspokenMatch(tokens: number): Match {
  return { tokens, agreed: 0, contradiction: tokens > 0 ? Infinity : 0 };
}

/** So many heard tokens that are not in the text. One alone may be a breath. */
export function extraMatch(tokens: number): Match {
  return { tokens, agreed: 0, contradiction: 0.6 * EVEN_CONTRADICTION * tokens };
}

export function sumMatches(matches: readonly Match[]): Match {
  const sum = { tokens: 0, agreed: 0, contradiction: 0 };
  for (const { tokens, agreed, contradiction } of matches) {
    sum.tokens += tokens;
    sum.agreed += agreed;
    sum.contradiction = Math.max(sum.contradiction, contradiction);
  }
  return sum;
}

/** Whether this is the right text at all. The longer it is, the surer the answer. */
export function agreement({ tokens, agreed }: Match): number {
  if (agreed === 0) return 0;
  const steepness = 2 + Math.min(Math.sqrt(tokens) / 5, 6);
  const odds = (Math.max(tokens - agreed, 0) / agreed) * (EVEN_SHARE / (1 - EVEN_SHARE));
  return 1 / (1 + odds ** steepness);
}

/** Whether the text was said as it is written. */
export function confidenceOf(match: Match): number {
  return roundScore(agreement(match) / (1 + (match.contradiction / EVEN_CONTRADICTION) ** 3));
}

/** What a word's own fields do not tell of it: its match, and that of any extra speech before it. */
export const evidence = new WeakMap<Word, { own: Match; extra?: Match | undefined }>();

/** Whether a sentence or a segment was said as written: each of its words, and nothing between them. */
export function confidenceOfWords(words: readonly Word[]): number {
  const first = words.findIndex(({ start }) => start !== null);
  if (first < 0) return 0;
  const matches: Match[] = [];
  words.forEach((word, at) => {
    const { own = unspokenMatch(word.text.length), extra } = evidence.get(word) ?? {};
    matches.push(own);
    if (extra && at > first) matches.push(extra);
  });
  return confidenceOf(sumMatches(matches));
}
