// Times for segments and cues, from the words that were heard and from the old times.
import type { TimeRange, Word } from '../types';
import { Clock, type OldTimes } from './clock';
import { countLetters, isHeardWell, type Match, matchOf } from './match';
import {
  clip,
  gapBetween,
  hullWithin,
  isTimed,
  lengthOf,
  neighboursOf,
  overlap,
  spokenSpan,
  widen,
} from './spans';

/** Where a segment goes. The span covers all its speech, also what its text leaves out. */
export interface Place extends TimeRange {
  confirmed: boolean;
  /** The span of those of its words that are believed. */
  core: TimeRange | undefined;
}

/** What is known of a segment by itself, before overlaps with its neighbours are settled. */
interface Evidence {
  core: TimeRange | undefined;
  /** Letters before and after the core. With no core, all are before. */
  head: number;
  tail: number;
  /** Where its old times put it. */
  fitted: TimeRange | undefined;
}

/** Three times the pace of speech, since a condensed text is shorter than what was said. */
const MAX_SECONDS_A_LETTER = 0.2;
/** The time that a segment gets if nothing tells its length. */
const USUAL_SECONDS = 2;
/** Speech that reaches less far than this into a segment's time is its neighbour's. */
const GRAZE_SECONDS = 0.15;

function weigh(match: Match, index: number, clock: Clock, gap: TimeRange): Evidence {
  const { span, words } = match;
  const confirmed = clock.confirms(index, match);
  const misfit = (fitted: TimeRange): number => {
    const outsideGap = lengthOf(fitted) - overlap(fitted, gap);
    const missedWords = span ? lengthOf(span) - overlap(span, fitted) : 0;
    // Whole steps, so that a small gain does not outweigh the clock's own order of preference.
    return Math.floor((outsideGap + missedWords) / clock.tolerance);
  };
  let fitted: TimeRange | undefined = clock
    .possible(index)
    .sort((a, b) => misfit(a) - misfit(b))[0];
  // Old times that the sound contradicts are set aside.
  const witness = confirmed ? span : span && gap;
  if (fitted && witness && overlap(fitted, witness) <= 0) fitted = undefined;

  const isBelieved = (word: Word): boolean => {
    if (!isTimed(word)) return false;
    if (!fitted || confirmed) return true;
    const slack = clock.precision - (isHeardWell(word) ? 0 : GRAZE_SECONDS);
    return overlap(word, widen(fitted, slack)) > 0;
  };
  const [first, last] = [words.findIndex(isBelieved), words.findLastIndex(isBelieved)];
  if (first < 0) return { core: undefined, head: match.letters, tail: 0, fitted };
  const [head, tail] = [words.slice(0, first), words.slice(last + 1)].map(countLetters);
  return { core: spokenSpan(words.slice(first, last + 1)), head, tail, fitted };
}

/** A core, widened to the fitted times where words are missing, and over speech inside them. */
function cover(
  { head, tail, fitted }: Evidence,
  core: TimeRange,
  extraSpeech: readonly TimeRange[],
  precision: number,
): TimeRange {
  if (!fitted) return { ...core };
  const speech = hullWithin(extraSpeech, fitted, Math.min(GRAZE_SECONDS, lengthOf(fitted) / 2));
  const edge = (side: keyof TimeRange, missing: number, outward: number): number => {
    if (!speech) return missing > 0 ? fitted[side] : core[side];
    const beyond = outward * (speech[side] - fitted[side]);
    // Speech that runs on past the fitted edge is shared with the next segment.
    return beyond > precision || (beyond < -precision && missing > 0) ? fitted[side] : speech[side];
  };
  return {
    start: Math.min(core.start, edge('start', head, -1)),
    end: Math.max(core.end, edge('end', tail, 1)),
  };
}

/** With no old times to go by, unmatched text shares the unmatched speech beside it by length. */
function shareSpeech(
  evidence: readonly Evidence[],
  spans: (TimeRange | undefined)[],
  [before, after]: [number, number],
  extraSpeech: readonly TimeRange[],
): void {
  const [previous, next] = [spans[before], spans[after]];
  const gap = gapBetween(previous, next);
  const heard = hullWithin(extraSpeech, gap, GRAZE_SECONDS);
  if (!heard || lengthOf(gap) <= 0) return;
  const speech = clip(heard, gap);
  const claims = Array.from({ length: after - before + 1 }, (_, step) => {
    const one = evidence[before + step];
    return !one || one.fitted ? 0 : step === 0 ? one.tail : one.head;
  });
  const total = claims.reduce((sum, letters) => sum + letters);
  let now = speech.start;
  claims.forEach((letters, step) => {
    if (letters === 0) return;
    const most = Math.max(letters * MAX_SECONDS_A_LETTER, USUAL_SECONDS);
    const seconds = Math.min((lengthOf(speech) * letters) / total, most);
    if (previous && step === 0) {
      if (speech.start - previous.end < USUAL_SECONDS) previous.end = now += seconds;
    } else if (next && before + step === after) {
      if (next.start - speech.end < USUAL_SECONDS) next.start = speech.end - seconds;
    } else spans[before + step] = { start: now, end: (now += seconds) };
  });
}

/** Calls `visit` with each two neighbours among the items that are there, and with the two ends. */
function eachGap(items: readonly unknown[], visit: (before: number, after: number) => void): void {
  let before = -1;
  for (let after = 0; after <= items.length; after++) {
    if (after < items.length && !items[after]) continue;
    visit(before, after);
    before = after;
  }
}

/** Segments that nothing places share the gap, and the one before gives up what they lack. */
function shareGap(
  spans: (TimeRange | undefined)[],
  before: number,
  after: number,
  least: number,
): void {
  const count = after - before - 1;
  if (count === 0) return;
  const [previous, gap] = [spans[before], gapBetween(spans[before], spans[after])];
  if (previous) {
    const needed = Math.max(gap.end - count * least, (previous.start + previous.end) / 2);
    gap.start = previous.end = Math.min(previous.end, needed);
  }
  const each = Math.min(Math.max(lengthOf(gap), 0) / count, USUAL_SECONDS);
  for (let step = 0; step < count; step++) {
    spans[before + 1 + step] = {
      start: gap.start + step * each,
      end: gap.start + (step + 1) * each,
    };
  }
}

/**
 * Times for every segment. One with no speech lasts `leastSeconds`, even if its neighbour has to
 * give way. Segments overlap only where their old times did, as a sign's caption overlaps speech.
 */
export function placeSegments(
  segments: readonly OldTimes[],
  words: readonly (readonly Word[])[],
  extraSpeech: readonly TimeRange[],
  leastSeconds = 0,
): Place[] {
  const matches = words.map(matchOf);
  const clock = new Clock(segments, matches, extraSpeech);
  const firm = matches.map((match, at) => (clock.confirms(at, match) ? match.span : undefined));
  const evidence = neighboursOf(firm).map(([before, after], at) =>
    weigh(matches[at], at, clock, gapBetween(firm[before], firm[after])),
  );
  const cores = evidence.map(({ core }) => core);
  const spans = evidence.map(
    (one) => one.core && cover(one, one.core, extraSpeech, clock.precision),
  );

  const wereApart = (first: number, second: number): boolean =>
    (clock.times[first]?.end ?? 0) <= (clock.times[second]?.start ?? Infinity) + GRAZE_SECONDS;
  eachGap(cores, (before, after) => {
    const [previous, next] = [spans[before], spans[after]];
    if (previous && next && previous.end > next.start) {
      const { start, end } = gapBetween(cores[before], cores[after]);
      previous.end = next.start = Math.min(Math.max((previous.end + next.start) / 2, start), end);
    }
    if (previous) previous.start = Math.max(previous.start, 0);
    shareSpeech(evidence, spans, [before, after], extraSpeech);
    for (let at = before + 1, latest = before; at < after; at++) {
      const { fitted } = evidence[at];
      const room = gapBetween(
        wereApart(latest, at) ? spans[latest] : undefined,
        wereApart(at, after) ? next : undefined,
      );
      const span = fitted && clip(fitted, room);
      const fits =
        span &&
        lengthOf(span) > 0 &&
        lengthOf(span) >= Math.min(leastSeconds, lengthOf(fitted) - 1e-6);
      if (fits) spans[at] = span;
      if (spans[at]) latest = at;
    }
  });
  eachGap(spans.slice(), (before, after) => shareGap(spans, before, after, leastSeconds));
  return evidence.map(({ core }, at) => ({
    ...(spans[at] as TimeRange),
    confirmed: firm[at] !== undefined,
    core,
  }));
}
