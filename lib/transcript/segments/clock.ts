// Old times, fitted to the recording: one rate for the whole file, and an offset that may jump.
import type { Segment } from '../segment-types';
import type { TimeRange } from '../types';
import { isConfirmed, type Match, wordingOf } from './match';
import { countBefore, hullWithin, overlap } from './spans';

export type OldTimes = Pick<Segment, 'start' | 'end'>;

/** A segment whose start is known by both its old time and the sound. */
interface Anchor {
  index: number;
  old: number;
  heard: number;
}

/** Film at 23.976 frames a second and video at 30 differ by a quarter. */
const MAX_RATE = 1.3;
const USUAL_RATES = [1, 25 / 23.976, 23.976 / 25];
/** Anchors this many apart give a slope that is steady, and that seldom spans a jump. */
const SLOPE_STEP = 16;
/** Anchors on each side that vote on an offset: enough to outvote a misplaced chorus. */
const VOTERS = 8;
/** Anchors on each side whose offsets a segment may share. */
const NEIGHBOURS = 3;
const PRECISION_SECONDS = { best: 0.15, worst: 3 };
/** Old times whose offset usually moves this far between two anchors are worth nothing. */
const NOISE_SECONDS = 2;
/** Offsets that differ by less than this are not a jump. */
const JUMP_SECONDS = 0.75;
/** Speech that ends this long before a segment is not its beginning. */
const PAUSE_SECONDS = 0.75;
/** The share of its letters that a segment needs times for, if it was not heard well. */
const FOUND_SHARE = 0.8;
/** Where fewer segments than this are found, as in a translation, short ones are found by chance. */
const SPARSE_SHARE = 0.25;
const BEYOND_CHANCE_LETTERS = 24;
/** The length of a segment that has a start and no end. */
const SECONDS_A_LETTER = 0.08;

/** Where there are two middle values, this is the point between them that is nearest `expected`. */
function median(values: readonly number[], expected = 0): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return Math.min(Math.max(expected, low ?? expected), high ?? expected);
}

/** Each segment's old times, unless they say nothing: times that are zero, or the same for all. */
function readTimes(segments: readonly OldTimes[], matches: readonly Match[]) {
  const areEqual =
    segments.length > 1 && segments.every(({ start }) => start === segments[0].start);
  return segments.map(({ start, end }, at): TimeRange | undefined => {
    if (areEqual || typeof start !== 'number' || (start === 0 && end === 0)) return undefined;
    const hasEnd = typeof end === 'number' && end > start;
    return { start, end: hasEnd ? end : start + SECONDS_A_LETTER * matches[at].letters };
  });
}

/** In poor sound a segment may be found, and yet not be confirmed. */
function isFound(match: Match): boolean {
  return isConfirmed(match) || (match.timed > 0 && match.timed >= FOUND_SHARE * match.letters);
}

function isBeyondChance(match: Match): boolean {
  return isConfirmed(match) && match.heard >= BEYOND_CHANCE_LETTERS;
}

/** Whether the same offset fits two anchors, or a change from film's frame rate to television's. */
function agree(one: Anchor, other: Anchor | undefined): boolean {
  if (!other) return false;
  const [old, heard] = [other.old - one.old, other.heard - one.heard];
  return USUAL_RATES.some((rate) => Math.abs(heard - rate * old) < JUMP_SECONDS);
}

/** The segments whose starts the clock is fitted to. Each doubtful kind is dropped if enough remain. */
function findAnchors(
  times: readonly (TimeRange | undefined)[],
  matches: readonly Match[],
  extraSpeech: readonly TimeRange[],
  isSparse: boolean,
): Anchor[] {
  const wordings = matches.map(wordingOf);
  const uses = new Map<string, number>();
  for (const wording of wordings) uses.set(wording, (uses.get(wording) ?? 0) + 1);
  const found = matches.flatMap((match, index) => {
    const [old, heard] = [times[index]?.start, match.words[0]?.start ?? undefined];
    return isFound(match) && old !== undefined && heard !== undefined ? { index, old, heard } : [];
  });
  const isBacked = (anchor: Anchor, at: number): boolean =>
    isBeyondChance(matches[anchor.index]) ||
    agree(anchor, found[at - 1]) ||
    agree(anchor, found[at + 1]);
  const doubts = [
    ({ index }: Anchor) => !isConfirmed(matches[index]),
    // A condensed text may leave out the words with which the speaker began.
    ({ heard }: Anchor) => hullWithin(extraSpeech, { start: heard - PAUSE_SECONDS, end: heard }),
    // A line that stands twice in the text may have taken the speech of its twin.
    ({ index }: Anchor) => uses.get(wordings[index]) !== 1,
  ];
  return doubts.reduce(
    (anchors, isDoubtful) => {
      const sure = anchors.filter((anchor) => !isDoubtful(anchor));
      return sure.length > anchors.length / 8 ? sure : anchors;
    },
    isSparse ? found.filter(isBacked) : found,
  );
}

function offsetsAt(anchors: readonly Anchor[], rate: number): number[] {
  return anchors.map(({ old, heard }) => heard - rate * old);
}

/** How far the offset usually moves from one anchor to the next. */
function jitterOf(offsets: readonly number[]): number {
  return median(offsets.slice(1).map((offset, at) => Math.abs(offset - offsets[at])));
}

function fitRate(anchors: readonly Anchor[]): number {
  if (anchors.length < 3) return 1;
  const step = Math.min(Math.ceil(anchors.length / 5), SLOPE_STEP);
  const slopes = anchors.slice(step).flatMap(({ old, heard }, at) => {
    return old > anchors[at].old ? (heard - anchors[at].heard) / (old - anchors[at].old) : [];
  });
  const rate = median(slopes, 1);
  if (rate > MAX_RATE || rate < 1 / MAX_RATE) return 1;
  // A slope that jitter could explain would only carry distant segments away.
  const drift = Math.abs(rate - 1) * (anchors[anchors.length - 1].old - anchors[0].old);
  return drift > Math.max(5 * jitterOf(offsetsAt(anchors, rate)), JUMP_SECONDS / 2) ? rate : 1;
}

/** Says where a segment should be, by its old times and by where the others were heard. */
export class Clock {
  /** How far a fitted time may be from the truth, by the file's own record. */
  readonly precision: number;
  /** Speech that is further than this from its fitted time is in another place. */
  readonly tolerance: number;
  /** The old times, where they mean anything. */
  readonly times: readonly (TimeRange | undefined)[];
  private readonly anchors: Anchor[];
  private readonly offsets: number[];
  private readonly rate: number;
  private readonly isSparse: boolean;

  constructor(
    segments: readonly OldTimes[],
    matches: readonly Match[],
    extraSpeech: readonly TimeRange[],
  ) {
    const times = readTimes(segments, matches);
    const sayable = matches.filter(({ letters }, at) => letters > 0 && times[at]);
    this.isSparse = sayable.filter(isFound).length < SPARSE_SHARE * sayable.length;
    this.anchors = findAnchors(times, matches, extraSpeech, this.isSparse);
    this.rate = fitRate(this.anchors);
    this.offsets = offsetsAt(this.anchors, this.rate);
    const jitter = jitterOf(this.offsets);
    // Among three anchors, one jump looks like noise.
    const areNoise = jitter > NOISE_SECONDS && this.anchors.length > 3 && !this.isSparse;
    this.times = areNoise ? [] : times;
    const { best, worst } = PRECISION_SECONDS;
    this.precision = Math.min(Math.max(3 * jitter, best), worst);
    this.tolerance = Math.max(this.precision, JUMP_SECONDS);
  }

  /** Whether a segment's words were heard, and not by chance. */
  confirms(index: number, match: Match): boolean {
    if (!this.isSparse || isBeyondChance(match)) return isConfirmed(match);
    const [{ span }, expected] = [match, this.expected(index)];
    return isConfirmed(match) && (!span || !expected || overlap(span, expected) > 0);
  }

  /** Where the median offset of many neighbours puts a segment. It follows only a lasting jump. */
  expected(index: number): TimeRange | undefined {
    return this.moved(index, median(this.around(index, VOTERS).map((at) => this.offsets[at])));
  }

  /** Where each of its nearest neighbours' offsets puts it, likeliest first. They differ at a jump. */
  possible(index: number): TimeRange[] {
    const old = this.times[index];
    if (!old) return [];
    const distance = (at: number): number => Math.abs(this.anchors[at].old - old.start);
    const nearest = this.around(index, NEIGHBOURS).sort((a, b) => distance(a) - distance(b));
    const offsets = nearest.map((at) => this.offsets[at]);
    const groups = offsets.map((one) =>
      offsets.filter((other) => Math.abs(other - one) < this.tolerance),
    );
    // An offset that no other shares is more likely a mistimed cue than a jump.
    const shared = groups.filter(({ length }) => length > 1);
    const ordered = [...shared, ...groups.filter(({ length }) => length === 1)];
    return (ordered.length > 0 ? ordered : [[0]]).flatMap(
      (group) => this.moved(index, median(group)) ?? [],
    );
  }

  private moved(index: number, offset: number): TimeRange | undefined {
    const old = this.times[index];
    return old && { start: this.rate * old.start + offset, end: this.rate * old.end + offset };
  }

  /** The indexes in `anchors` of a segment's neighbours, `count` on each side, without its own. */
  private around(index: number, count: number): number[] {
    const before = countBefore(this.anchors, (anchor) => anchor.index < index);
    const after = before + (this.anchors[before]?.index === index ? 1 : 0);
    const places = Array.from({ length: count }, (_, step) => [before - 1 - step, after + step]);
    return places.flat().filter((at) => at >= 0 && at < this.anchors.length);
  }
}
