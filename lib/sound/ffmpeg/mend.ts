// In a file of bare frames, ffmpeg tells the time by counting them. That goes wrong after frames
// that are too damaged to be counted, and after a change of sample rate.
import { emptyFrames, FRAMES_AT_A_TIME, readIntactFrames } from '../../formats/frames';
import type { ByteSource } from '../types';
import { type BareFraming, FRAMINGS } from './framings';

/** A stretch of the file that has one format. */
interface Stretch {
  format: number;
  start: number;
  end: number;
  /** Those that are intact, and their size. */
  frames: number;
  bytes: number;
}

/**
 * The bytes of files to decode in turn in place of this one: a file for each sample rate, with an
 * empty frame for each that is lost. Nothing if the file will do as it is.
 */
export async function mendFrames(
  source: ByteSource,
  format: string,
): Promise<AsyncIterable<Uint8Array>[] | undefined> {
  const framing = FRAMINGS.get(format);
  if (!framing) return undefined;
  const stretches: Stretch[] = [];
  let isDamaged = false;
  for await (const { bytes, count, position, damagedBytes } of readIntactFrames(
    source,
    0,
    framing,
  )) {
    const { format } = framing.readHeader(bytes, 0)!;
    if (format !== stretches.at(-1)?.format)
      stretches.push({ format, start: position, end: position, frames: 0, bytes: 0 });
    const stretch = stretches[stretches.length - 1];
    stretch.end = position + bytes.length;
    stretch.frames += count;
    stretch.bytes += bytes.length;
    isDamaged ||= damagedBytes > 0;
  }
  if (!isDamaged && stretches.length <= 1) return undefined;
  return stretches.map((stretch) => fillLosses(source, framing, stretch));
}

/** The mean size of a frame tells how many a damaged stretch held. */
async function* fillLosses(
  source: ByteSource,
  framing: BareFraming,
  { start, end, frames, bytes }: Stretch,
): AsyncGenerator<Uint8Array> {
  for await (const run of readIntactFrames(source, start, framing)) {
    if (run.position >= end) return;
    const { length } = framing.readHeader(run.bytes, 0)!;
    const lost = Math.round((run.damagedBytes * frames) / bytes);
    for (let left = lost; left > 0; left -= FRAMES_AT_A_TIME)
      yield emptyFrames(framing.copyHeader(run.bytes), length, Math.min(left, FRAMES_AT_A_TIME));
    yield run.bytes;
  }
}
