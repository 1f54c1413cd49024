/** What breaking needs to know of a word. */
export interface Breakable {
  /** Columns that the word takes. */
  readonly width: number;
  /** Whether a space parts it from the word before: not so in Chinese, Japanese or Thai. */
  readonly spaceBefore: boolean;
  /** How much it hurts to break just before this word: see `breakCost`. */
  readonly breakCost: number;
}

const ASCII = /^[ -~]*$/;
const NO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/gu;

/** Columns on screen: East Asian characters and emoji take two, combining marks none. */
export function displayWidth(text: string): number {
  if (ASCII.test(text)) return text.length;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- ASCII needs no tables
  const { computeWidth } = require('meaw') as typeof import('meaw');
  return computeWidth(text.replace(NO_WIDTH, ''));
}

const ENDS_CLAUSE = /[,;:.!?…—–)\]，、；：。！？،؛][\p{Pf}\p{Pe}"']*$/u;
const OPENS_ASIDE = /^[\p{Ps}\p{Pi}"]/u;
const ONLY_PUNCTUATION = /^[,;:.!?…—–\p{Pf}\p{Pe}-]+$/u;
const TITLE = /^(?:Mrs?|Ms|Dr|Prof|St|\p{Lu})\.$/u;
const OPENS_CLAUSE = new Set(
  'and but or nor because although though while when where which who that if unless until'.split(
    ' ',
  ),
);
const LEANS_ON_NEXT = new Set(
  'a an the of to in on at by for from with into and or but my your his its our their i'.split(' '),
);

/** In any language with spaces, most words this short are articles, prepositions and the like. */
const SHORT_WORD = /^\p{Ll}{1,3}$/u;

const COST = { clause: 0, beforeConjunction: 4, midPhrase: 7, afterShortWord: 10, stranding: 12 };
/** A pause this long is as good a place to break as a comma. */
const CLAUSE_PAUSE_SECONDS = 0.4;

function grammarCost(before: string, after: string): number {
  if (ONLY_PUNCTUATION.test(after) || TITLE.test(before)) return COST.stranding;
  if (ENDS_CLAUSE.test(before) || before === '-') return COST.clause;
  if (LEANS_ON_NEXT.has(before.toLowerCase())) return COST.stranding;
  if (OPENS_ASIDE.test(after) || OPENS_CLAUSE.has(after.toLowerCase())) {
    return COST.beforeConjunction;
  }
  return SHORT_WORD.test(before) ? COST.afterShortWord : COST.midPhrase;
}

/**
 * The cost of ending a line or a cue between two words, `pause` seconds apart. A word that opens
 * a clause belongs with the rest of it, even if the speaker lingers on it.
 */
export function breakCost(
  before: string,
  after: string,
  pause: number,
  opensClause: boolean,
): number {
  const cost = grammarCost(before, after);
  if (opensClause && cost !== COST.clause) return COST.stranding;
  return cost * (1 - 0.9 * Math.min(pause / CLAUSE_PAUSE_SECONDS, 1));
}

/**
 * Parts `count` items into runs at the least total cost, and returns where each run ends.
 * `offerRuns(from, offer)` calls `offer` for every allowed run that starts at `from`.
 */
export function cheapestPartition(
  count: number,
  offerRuns: (from: number, offer: (to: number, cost: number) => void) => void,
): number[] {
  const best = new Array<number>(count + 1).fill(Infinity);
  const next = new Array<number>(count + 1).fill(count);
  best[count] = 0;
  let from = count;
  const offer = (to: number, cost: number): void => {
    if (cost + best[to] < best[from]) {
      best[from] = cost + best[to];
      next[from] = to;
    }
  };
  while (--from >= 0) offerRuns(from, offer);
  const ends: number[] = [];
  for (let at = 0; at < count; at = next[at]) ends.push(next[at]);
  return ends;
}

export function splitAt<T>(items: readonly T[], ends: readonly number[]): T[][] {
  return ends.map((end, index) => items.slice(index === 0 ? 0 : ends[index - 1], end));
}

/** Outweighs any gain in balance, so that a cue takes the fewest lines that hold it. */
const LINE_COST = 1e6;
const UNEVEN_LINE_COST = 40;

/** Wraps words into the fewest lines, of even length and broken where the grammar allows. */
export function wrapLines<T extends Breakable>(words: readonly T[], maxWidth: number): T[][] {
  const ends = cheapestPartition(words.length, (from, offer) => {
    let width = 0;
    for (let at = from; at < words.length; at++) {
      width += words[at].width + (at > from && words[at].spaceBefore ? 1 : 0);
      if (width > maxWidth && at > from) return;
      const uneven = UNEVEN_LINE_COST * (width / maxWidth) ** 2;
      offer(at + 1, LINE_COST + uneven + (from > 0 ? words[from].breakCost : 0));
    }
  });
  return splitAt(words, ends);
}
