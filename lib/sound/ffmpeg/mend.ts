// In a file of bare frames, ffmpeg tells the time by counting them. That goes wrong after frames
// that are too damaged to be counted, and after a change of sample rate. In Ogg, it takes a
// long damaged stretch for the end of the file.
import { refusal } from '../../core/errors';
import {
  emptyFrames,
  type Framing,
  FRAMES_AT_A_TIME,
  readIntactFrames,
} from '../../formats/frames';
import type { ByteSource } from '../types';
import { BARE_FRAMINGS, type BareFraming, OGG_FRAMING } from './framings';

/** Each takes a process of its own. Joined recordings have a handful. */
const MAX_STRETCHES = 1000;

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
 * The bytes of files to decode in turn in place of this one: a file for each sample rate, with the
 * damage taken out. Nothing if the file will do as it is.
 */
export async function mendFrames(
  source: ByteSource,
  container: string,
): Promise<AsyncIterable<Uint8Array>[] | undefined> {
  const framing = container === 'ogg' ? OGG_FRAMING : BARE_FRAMINGS.get(container);
  if (!framing) return undefined;
  const stretches: Stretch[] = [];
  let isDamaged = false;
  for await (const run of readIntactFrames(source, 0, framing)) {
    const { bytes, count, position, damagedBytes } = run;
    const { format } = framing.readHeader(bytes, 0)!;
    if (format !== stretches.at(-1)?.format)
      stretches.push({ format, start: position, end: position, frames: 0, bytes: 0 });
    if (stretches.length > MAX_STRETCHES) {
      const problem = `expected fewer than ${MAX_STRETCHES} changes of format`;
      throw refusal('ERR_LIMIT_EXCEEDED', source.name, problem);
    }
    const stretch = stretches[stretches.length - 1];
    stretch.end = position + bytes.length;
    stretch.frames += count;
    stretch.bytes += bytes.length;
    isDamaged ||= damagedBytes > 0;
  }
  if (!isDamaged && stretches.length <= 1) return undefined;
  return stretches.map((stretch) => fillLosses(source, framing, stretch));
}

/** Puts an empty frame for each bare one that is lost, going by their mean size. */
async function* fillLosses(
  source: ByteSource,
  framing: Framing | BareFraming,
  { start, end, frames, bytes }: Stretch,
): AsyncGenerator<Uint8Array> {
  for await (const run of readIntactFrames(source, start, framing)) {
    if (run.position >= end) return;
    if ('copyHeader' in framing) {
      const { length } = framing.readHeader(run.bytes, 0)!;
      const lost = Math.round((run.damagedBytes * frames) / bytes);
      for (let left = lost; left > 0; left -= FRAMES_AT_A_TIME)
        yield emptyFrames(framing.copyHeader(run.bytes), length, Math.min(left, FRAMES_AT_A_TIME));
    }
    yield run.bytes;
  }
}
