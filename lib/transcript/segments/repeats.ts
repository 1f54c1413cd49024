// The search knows nothing of old times, so it may give a line the wrong one of two takes, or give
// one take to the wrong one of two equal segments. Doubtful segments get a second hearing here.
import type { Segment } from '../segment-types';
import type { TimeRange, Word } from '../types';
import { Clock } from './clock';
import { isConfirmed, type Match, matchOf, wordingOf } from './match';
import {
  clip,
  countBefore,
  gapBetween,
  lengthOf,
  neighboursOf,
  overlap,
  spokenSpan,
  widen,
} from './spans';

/** Searches one segment's text in a part of the recording. */
export type Rehear = (index: number, window: TimeRange) => Promise<Word[] | undefined>;

/** One way to time a segment, as the last of a chain in the order of the text and of time. */
interface Link {
  index: number;
  words: Word[];
  end: number;
  /** The worth of the whole chain. */
  total: number;
  previous: Link | undefined;
}

/** The share of its worth that a match loses far from its old time. A better match still wins. */
const DISTANCE_PENALTY = 0.2;
/** Fewer letters than this are found by chance in any speech. */
const CHANCE_LETTERS = 8;
/** Two searches may put the edge between two words this far apart. */
const EDGE_SECONDS = 0.15;

function distance(span: TimeRange, expected: TimeRange | undefined): number {
  return expected ? lengthOf(span) - overlap(span, expected) : 0;
}

/**
 * How good a match is, in letters. It counts for less if it is far from its old time, or partial,
 * so that one whole segment beats the same letters shared between two.
 */
function worth({ span, letters, timed, heard }: Match, expected: TimeRange | undefined): number {
  if (!span || (timed < letters / 2 && heard < CHANCE_LETTERS)) return 0;
  const away = distance(span, expected);
  return ((timed + heard) / 2) * (timed / letters) * (1 - (DISTANCE_PENALTY * away) / (away + 1));
}

/** Where to listen again for each segment that is incomplete, or is not where it was expected. */
function findWindows(matches: readonly Match[], clock: Clock): (TimeRange | undefined)[] {
  const settled = matches.map((match, at) => {
    const { span } = match;
    const isWhole = span && isConfirmed(match) && match.timed === match.letters;
    return isWhole && distance(span, clock.expected(at)) <= clock.tolerance ? span : undefined;
  });
  const wordings = matches.map(wordingOf);
  return neighboursOf(settled).map((neighbours, at) => {
    const { span, letters } = matches[at];
    if (settled[at] || letters === 0) return undefined;
    // A twin may have taken this segment's speech, so it sets no limit.
    const [before, after] = neighbours.map((other) =>
      wordings[other] === wordings[at] ? undefined : settled[other],
    );
    const gap = gapBetween(before, after);
    const expected = clock.expected(at);
    if (expected) return clip(widen(expected, clock.tolerance), widen(gap, EDGE_SECONDS / 2));
    // With no old time, only a neighbour can have taken its first or last words.
    const near = spokenSpan(
      [matches[at - 1]?.span, span, matches[at + 1]?.span].flatMap((one) => one ?? []),
    );
    return span && near && clip(widen(near, EDGE_SECONDS), widen(gap, EDGE_SECONDS / 2));
  });
}

/** Keeps `chains` in the order of their ends, with only those that beat every earlier one. */
function addChain(chains: Link[], link: Link): void {
  const at = countBefore(chains, ({ end }) => end <= link.end);
  if (at > 0 && chains[at - 1].total >= link.total) return;
  const beaten = countBefore(chains, ({ total }) => total <= link.total);
  chains.splice(at, beaten - at, link);
}

/**
 * The best words for each segment: those of the first search, those of a second near its old time,
 * or `undefined` for none. No two segments get the same speech.
 */
export async function chooseRepeats(
  segments: readonly Segment[],
  found: readonly Word[][],
  extraSpeech: readonly TimeRange[],
  rehear: Rehear,
): Promise<(Word[] | undefined)[]> {
  const matches = found.map(matchOf);
  const clock = new Clock(segments, matches, extraSpeech);
  const chains: Link[] = [];
  for (const [index, window] of findWindows(matches, clock).entries()) {
    const options = [{ words: found[index], match: matches[index] }];
    const again = window && (await rehear(index, window));
    const match = again && matchOf(again);
    if (again && match && isConfirmed(match)) options.push({ words: again, match });
    const links = options.flatMap(({ words, match }, option): Link[] => {
      // The first search heard the neighbours too, so it wins a near tie.
      const gain = worth(match, clock.expected(index)) * (option === 0 ? 1 : 0.99);
      if (!match.span || gain === 0) return [];
      const { start, end } = match.span;
      const slack = Math.min(EDGE_SECONDS, (end - start) / 2);
      const previous = chains[countBefore(chains, (chain) => chain.end <= start + slack) - 1];
      return [{ index, words, end, total: gain + (previous?.total ?? 0), previous }];
    });
    for (const link of links) addChain(chains, link);
  }
  const chosen = found.map((): Word[] | undefined => undefined);
  for (let link = chains.at(-1); link; link = link.previous) chosen[link.index] = link.words;
  return chosen;
}
