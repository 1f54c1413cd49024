// A call with a speaker on each channel: each is aligned alone, and the results become one.
import { roundScore } from '../characters';
import type { AlignedSegment, Segment, TextInput } from '../segment-types';
import type { Transcript } from '../types';
import { joinSegments } from './text';

type Channel = number | undefined;

const SIDES = ['left', 'right'];

/** The channel that a segment names: as a number, as its digits, or as `left` or `right`. */
export function channelOf({ channel }: Segment): Channel {
  if (typeof channel !== 'string') return typeof channel === 'number' ? channel : undefined;
  const name = channel.trim().toLowerCase();
  if (SIDES.includes(name)) return SIDES.indexOf(name);
  return /^\d+$/.test(name) ? Number(name) : undefined;
}

/** The channels that a text needs to hear. `otherwise` is for segments that name none. */
export function channelsOf(text: TextInput, otherwise: Channel): Channel[] {
  if (typeof text === 'string' || text.length === 0) return [otherwise];
  return [...new Set(text.map((segment) => channelOf(segment) ?? otherwise))];
}

function merge(
  segments: readonly Segment[],
  parts: readonly Transcript[],
  partOf: (segment: Segment) => number,
): Transcript {
  const byOffset = (a: { charStart: number }, b: { charStart: number }): number =>
    a.charStart - b.charStart;
  const counter = () => {
    let wordEnd = 0;
    return <Run extends { wordStart: number; wordEnd: number }>(run: Run): Run => ({
      ...run,
      wordStart: wordEnd,
      wordEnd: (wordEnd += run.wordEnd - run.wordStart),
    });
  };
  const words = parts.flatMap((part) => part.words).sort(byOffset);
  const confidence = parts.reduce((sum, part) => sum + part.confidence * part.words.length, 0);
  return {
    text: joinSegments(segments).text,
    words,
    sentences: parts
      .flatMap((part) => part.sentences)
      .sort(byOffset)
      .map(counter()),
    extraSpeech: parts.flatMap((part) => part.extraSpeech).sort((a, b) => a.start - b.start),
    confidence: roundScore(confidence / words.length || 0),
    duration: Math.max(...parts.map(({ duration }) => duration)),
    segments: segments
      .map((segment, at) => parts[partOf(segment)].segments?.[at] as AlignedSegment)
      .map(counter()),
  };
}

/** Calls `align` for each channel that the segments name, one after another. */
export async function alignChannels(
  text: TextInput,
  otherwise: Channel,
  align: (
    channel: Channel,
    text: TextInput,
    turn: { done: number; count: number },
  ) => Promise<Transcript>,
): Promise<Transcript> {
  const channels = channelsOf(text, otherwise);
  const partOf = (segment: Segment): number => channels.indexOf(channelOf(segment) ?? otherwise);
  const count = channels.length;
  if (count === 1) return align(channels[0], text, { done: 0, count });
  // Writers tell the channels apart by this field, so each segment gets it.
  const segments = (text as readonly Segment[]).map((segment) => ({
    ...segment,
    channel: segment.channel ?? otherwise,
  }));
  const parts: Transcript[] = [];
  for (const [done, channel] of channels.entries()) {
    // The segments of other channels become blank lines, so that all parts share their offsets.
    const own = segments.map((segment) =>
      partOf(segment) === done ? segment : { text: '\n'.repeat(segment.text.length) },
    );
    parts.push(await align(channel, own, { done, count }));
  }
  return merge(segments, parts, partOf);
}
