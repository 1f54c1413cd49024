import { mismatch } from '../core/errors';
import { readFlag } from '../core/options';
import { spokenSpan } from '../transcript/segments/spans';
import type { Transcript, Word } from '../transcript/types';
import { printable } from './escape';
import {
  type Breakable,
  breakCost,
  cheapestPartition,
  displayWidth,
  splitAt,
  wrapLines,
} from './line-breaks';
import { segmentFinder, speakerOf, withShownSegments } from './segments';
import { isTimed } from './times';
import { checkArguments, hasLetters, lineSplitter, wordsBySentence } from './transcript';

/** Limits on subtitle cues. Only a single word may exceed them. */
export interface CueOptions {
  /** Columns a line; East Asian characters take two. Default 42. */
  maxLineLength?: number | undefined;
  /** Lines a cue. Default 2. */
  maxLines?: number | undefined;
  /** Seconds a cue. Default 7. */
  maxDuration?: number | undefined;
  /** A shorter cue stays on for this many seconds, if the next leaves room. Default 0.8. */
  minDuration?: number | undefined;
  /** A pause of more seconds than this always ends a cue. Default 1. */
  maxPause?: number | undefined;
  /** Whether each line of verse or lyrics begins a cue. Default `true`. */
  keepLines?: boolean | undefined;
}

/** A word as a cue shows it. Its times are `null` if nobody says it. */
export interface CueWord {
  readonly text: string;
  readonly start: number | null;
  readonly end: number | null;
  /** Whether a space parts it from the word before: not so in Chinese, Japanese or Thai. */
  readonly spaceBefore: boolean;
}

/** One subtitle, on screen from `start` to `end` seconds. */
export interface Cue {
  start: number;
  end: number;
  lines: CueWord[][];
  /** That of its segment, if it names one. */
  speaker?: string;
}

export type CueLimits = Record<Exclude<keyof CueOptions, 'keepLines'>, number>;
type Unit = CueWord & Breakable;

const DEFAULT_LIMITS: CueLimits = {
  maxLineLength: 42,
  maxLines: 2,
  maxDuration: 7,
  minDuration: 0.8,
  maxPause: 1,
};

/** A longer run of unspoken words is text that the speaker left out, not a label or a slip. */
const MAX_UNSPOKEN_WORDS = 3;
const BRACKETED = /\p{Ps}[^\p{Pe}]{0,80}\p{Pe}/gu;

/** On the scale of `breakCost`. A full cue costs less than two half-full ones. */
const COST = { cue: 5, fullCue: 8, fleetingCue: 8 };
const READABLE_SECONDS = 1.2;
/** One tick of the coarsest format, ASS. Players drop a cue with no length. */
export const SHORTEST_CUE_SECONDS = 0.01;

export function readCueLimits(options: CueOptions): CueLimits {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof CueLimits)[]) {
    const value = options[name] ?? limits[name];
    const isCount = name === 'maxLines' || name === 'maxLineLength';
    const least = isCount ? 1 : name === 'maxDuration' ? SHORTEST_CUE_SECONDS : 0;
    if (typeof value !== 'number' || !(value >= least) || (isCount && value % 1 > 0)) {
      const expected = `${isCount ? 'a whole number' : 'seconds'}, at least ${least}`;
      throw mismatch('ERR_INVALID_ARGUMENT', name, expected, value);
    }
    limits[name] = value;
  }
  return limits;
}

function isAside(unspoken: readonly Word[]): boolean {
  const outside = unspoken
    .map(({ text }) => text)
    .join(' ')
    .replace(BRACKETED, '');
  return outside.split(' ').filter(hasLetters).length <= MAX_UNSPOKEN_WORDS;
}

/** A sentence's spoken words, with the labels and asides among them: `ANN:`, `(coughs)`. */
function shownWords(sentence: readonly Word[]): Word[] {
  const shown: Word[] = [];
  let unspoken: Word[] = [];
  const endRun = (): void => {
    if (unspoken.length === 0) return;
    if (isAside(unspoken)) for (const word of unspoken) shown.push(word);
    unspoken = [];
  };
  for (const word of sentence) {
    if (isTimed(word)) {
      endRun();
      shown.push(word);
    } else unspoken.push(word);
  }
  if (shown.length > 0) endRun();
  return shown;
}

export function toCueWords(words: readonly Word[]): CueWord[] {
  return words.map(({ text, start, end, charStart }, at) => ({
    text: printable(text),
    start,
    end,
    spaceBefore: at > 0 && words[at - 1].charEnd < charStart,
  }));
}

function toUnits(words: readonly CueWord[]): Unit[] {
  let opensClause = true;
  return words.map(({ text, start, end, spaceBefore }, at) => {
    const before = words[Math.max(at - 1, 0)];
    const pause = start === null || before.end === null ? 0 : start - before.end;
    const cost = at === 0 ? 0 : breakCost(before.text, text, pause, opensClause);
    opensClause = cost === 0;
    return { text, start, end, spaceBefore, width: displayWidth(text), breakCost: cost };
  });
}

/** Offers every cue that starts at word `from` and keeps the limits. */
function offerCues(
  units: readonly Unit[],
  from: number,
  limits: CueLimits,
  offer: (to: number, cost: number) => void,
): void {
  let [lines, lineWidth, totalWidth] = [1, 0, 0];
  let [start, end] = [Infinity, Infinity];
  for (let at = from; at < units.length; at++) {
    const unit = units[at];
    const width = unit.width + (at > from && unit.spaceBefore ? 1 : 0);
    totalWidth += width;
    lineWidth += width;
    if (at > from && lineWidth > limits.maxLineLength) {
      if (++lines > limits.maxLines) return;
      lineWidth = unit.width;
    }
    if (isTimed(unit)) {
      if (unit.start - end > limits.maxPause || unit.end - start > limits.maxDuration) return;
      start = Math.min(start, unit.start);
      end = unit.end;
    }
    const fill = totalWidth / (limits.maxLineLength * limits.maxLines);
    // A cue with no spoken word has no time and is dropped, so it is the last resort.
    const fleeting = start === Infinity ? 1e3 : Math.max(1 - (end - start) / READABLE_SECONDS, 0);
    const shapeCost = COST.fullCue * fill ** 2 + COST.fleetingCue * fleeting;
    offer(at + 1, COST.cue + units[from].breakCost + shapeCost);
  }
}

/** The cues of a sentence, or of one line of it. */
export function cuesOfWords(sentence: readonly Word[], limits: CueLimits): Cue[] {
  const units = toUnits(toCueWords(shownWords(sentence)));
  const ends = cheapestPartition(units.length, (from, offer) =>
    offerCues(units, from, limits, offer),
  );
  return splitAt(units, ends).flatMap((words) => {
    const span = spokenSpan(words);
    if (!span) return [];
    const lines = wrapLines(words, limits.maxLineLength).map((line) =>
      line.map(({ text, start, end, spaceBefore }) => ({ text, start, end, spaceBefore })),
    );
    return { start: span.start, end: span.end, lines };
  });
}

export function joinWords(line: readonly CueWord[], write: (word: CueWord) => string): string {
  let text = '';
  for (const word of line) text += (text && word.spaceBefore ? ' ' : '') + write(word);
  return text;
}

/** Holds brief cues on screen, in place, until the next one starts. */
export function holdBriefCues(cues: Cue[], { minDuration, maxDuration }: CueLimits): Cue[] {
  const hold = Math.min(minDuration, maxDuration);
  cues.forEach((cue, at) => {
    const held = Math.min(cue.start + hold, cues[at + 1]?.start ?? Infinity);
    cue.end = Math.max(cue.end, held, cue.start + SHORTEST_CUE_SECONDS);
  });
  return cues;
}

/**
 * Breaks a transcript into subtitle cues. One always ends with a sentence, a speaker's turn or a
 * line of verse, and at a long pause. Other breaks fall at the clauses and pauses that give the
 * most even cues within the limits. Unspoken sentences and long unspoken runs are left out.
 */
export function toCues(transcript: Transcript, options: CueOptions = {}): Cue[] {
  checkArguments(transcript, options);
  const limits = readCueLimits(options);
  const keepLines = readFlag('keepLines', options.keepLines ?? true);
  const segmentAt = segmentFinder(transcript);
  const sentences = wordsBySentence(withShownSegments(transcript));
  const cues = (keepLines ? sentences.flatMap(lineSplitter(transcript)) : sentences)
    .flatMap((words) => {
      const speaker = speakerOf(segmentAt(words[0].charStart));
      return cuesOfWords(words, limits).map((cue) => Object.assign(cue, speaker));
    })
    // The speakers of a call may be listed one after the other.
    .sort((a, b) => a.start - b.start);
  // A word may have no length, and its cue must have some.
  for (let at = 1; at < cues.length; at++) {
    cues[at].start = Math.max(cues[at].start, cues[at - 1].start + SHORTEST_CUE_SECONDS);
  }
  return holdBriefCues(cues, limits);
}
