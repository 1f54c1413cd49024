// Rolling captions, as YouTube writes them: each cue shows the line before again, above its own.
import type { TimeRange } from '../transcript/types';
import { SHORTEST_CUE_SECONDS } from './cues';

interface ShownCue extends TimeRange {
  /** Its lines, with no markup. */
  lines: string[];
  /** Its lines as written, blank ones too. */
  written: string[];
}

/** Captions roll through two to four lines. */
const MAX_CARRIED_LINES = 3;
/** Between two cues YouTube puts one of 10 ms, which holds the finished line. */
const HOLD_SECONDS = 0.1;
/** Retiming lengthens a cue by at most this much to reach the next. */
const MAX_ADDED_SECONDS = 2;
const BETWEEN_WORDS = /[\s\p{P}]+/u;

/** Captions are corrected by hand, and often in only one of the cues that show a line. */
function isEditOf(line: string, original: string): boolean {
  const [words, others] = [line, original].map((text) =>
    text.toLowerCase().split(BETWEEN_WORDS).filter(Boolean),
  );
  const known = new Set(others);
  const shared = words.filter((word) => known.has(word)).length;
  return shared > 0 && 2 * shared >= Math.max(words.length, others.length);
}

function isBrief({ start, end }: TimeRange): boolean {
  return end > start && end - start < HOLD_SECONDS;
}

function countRepeats(cue: ShownCue, previous: ShownCue): number {
  const { start, end, lines, written } = cue;
  const before = previous.lines;
  // A speaker may say a line twice, so a cue's last line is its own unless the cue is a hold.
  // New words stand in the lower row, and a held line in the upper.
  const mayHold = written[0]?.trim() && (end - start < HOLD_SECONDS || lines.length === 1);
  const most = Math.min(lines.length - (mayHold ? 0 : 1), before.length, MAX_CARRIED_LINES);
  const followsOn = Math.abs(start - previous.end) < HOLD_SECONDS;
  for (let count = most; count > 0; count--) {
    const mayBeEdited = followsOn && (count < lines.length || isBrief(cue));
    const repeats = (line: string, step: number): boolean => {
      const original = before[before.length - count + step];
      return line === original || (mayBeEdited && isEditOf(line, original));
    };
    if (lines.slice(0, count).every(repeats)) return count;
    // A hold shows no new words, and the cue after it repeats it, however they were rewritten.
    if (count === 1 && mayBeEdited && isBrief(cue) !== isBrief(previous)) return count;
  }
  return 0;
}

/** How many lines of each cue repeat the cue before. Undefined if the captions do not roll. */
export function countCarriedLines(cues: readonly ShownCue[]): number[] | undefined {
  const counts = cues.map((cue, at) => (at === 0 ? 0 : countRepeats(cue, cues[at - 1])));
  const growing = counts.filter((count, at) => count > 0 && count < cues[at].lines.length).length;
  const speaking = counts.filter((count, at) => count < cues[at].lines.length).length;
  const carrying = counts.filter((count) => count > 0).length;
  return growing > 0 && carrying >= speaking / 2 ? counts : undefined;
}

/**
 * Closes the gaps that retiming opened, in place: a line stays until the next, and a cue with no
 * words of its own keeps its length.
 */
export function keepRolling(
  old: readonly TimeRange[],
  cues: TimeRange[],
  hasWords: readonly boolean[],
): void {
  const lengths = old.map(({ start, end }) => Math.max(end - start, SHORTEST_CUE_SECONDS));
  cues.forEach((cue, at) => {
    if (hasWords[at]) return;
    cue.start = cues[at - 1]?.end ?? old[at].start;
    cue.end = cue.start + lengths[at];
  });
  for (let at = cues.length - 2; at >= 0; at--) {
    const [cue, next] = [cues[at], cues[at + 1]];
    const wereTouching = old[at + 1].start - old[at].end < HOLD_SECONDS;
    // A wait that the line before could not have covered is a break that the old times lacked.
    const longest = lengths[at] + (hasWords[at] ? 0 : (lengths[at - 1] ?? 0)) + MAX_ADDED_SECONDS;
    const gap = next.start - cue.end;
    if (gap > 0 && !(wereTouching && gap < longest)) continue;
    cue.end = Math.max(next.start, SHORTEST_CUE_SECONDS);
    const held = Math.max(cue.end - lengths[at], cue.start);
    cue.start = Math.min(hasWords[at] ? cue.start : held, cue.end - SHORTEST_CUE_SECONDS);
  }
}
