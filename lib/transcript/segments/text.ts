// A list of segments as one text, and the way back from its words to the segments.
import { isDeepStrictEqual } from 'node:util';
import { mismatch } from '../../core/errors';
import { PARAGRAPH_SEPARATOR } from '../../text/sentences';
import type { Segment } from '../segment-types';
import type { Word } from '../types';

/** A stretch of the source text. */
export interface TextRange {
  charStart: number;
  charEnd: number;
}

/** Checks each segment, and returns the length of their joined text. */
export function checkSegments(segments: readonly unknown[], name: string): number {
  let length = 0;
  for (const [at, segment] of (segments as readonly Segment[]).entries()) {
    if (typeof segment?.text !== 'string') {
      throw mismatch('ERR_INVALID_TEXT', `${name}[${at}]`, 'a segment with a text', segment);
    }
    for (const field of ['start', 'end'] as const) {
      if (Number.isFinite(segment[field] ?? 0)) continue;
      throw mismatch('ERR_INVALID_TEXT', `${name}[${at}].${field}`, 'seconds', segment[field]);
    }
    length += segment.text.length + 1;
  }
  return length;
}

/** The text of a transcript of segments: each on a line of its own. */
export function joinSegments(segments: readonly Pick<Segment, 'text'>[]) {
  let offset = 0;
  const ranges = segments.map(({ text }): TextRange => {
    const charStart = offset;
    offset += text.length + 1;
    return { charStart, charEnd: offset - 1 };
  });
  return { text: segments.map(({ text }) => `${text}\n`).join(''), ranges };
}

/** Whisper.cpp marks the last segment of a turn, where others name the speaker. */
export function endsTurn(segment: Segment, next: Segment | undefined): boolean {
  const differs = (field: string): boolean => !isDeepStrictEqual(segment[field], next?.[field]);
  return differs('speaker') || differs('channel') || segment.speaker_turn_next === true;
}

/**
 * The joined text as it is searched, with the same offsets. A paragraph ends with each speaker's
 * turn, so that no sentence spans two, and after a hyphen, so that no word spans two segments.
 */
export function searchedText(segments: readonly Segment[]): string {
  const lines = segments.map((segment, at) => {
    const breaksOff = /[-\u2010\u00ad]$/.test(segment.text.trimEnd().slice(-1));
    return (
      segment.text + (breaksOff || endsTurn(segment, segments[at + 1]) ? PARAGRAPH_SEPARATOR : '\n')
    );
  });
  return lines.join('');
}

/** The words that start inside each range. Both lists are in the order of the text. */
export function wordsByRange(words: readonly Word[], ranges: readonly TextRange[]): Word[][] {
  let at = 0;
  return ranges.map(({ charStart, charEnd }) => {
    while (at < words.length && words[at].charStart < charStart) at++;
    const from = at;
    while (at < words.length && words[at].charStart < charEnd) at++;
    return words.slice(from, at);
  });
}
