import type { ByteSource } from '../types';

const RIFF_HEADER_BYTES = 12;
/** A long file is a row of RIFF chunks of about a gigabyte each. */
const MAX_CHUNKS = 1000;

/**
 * AVI has no clock, so only its index keeps the times after a damaged stretch. These options make
 * ffmpeg read by it. A file that was cut short gets none, since its index stops before its sound.
 */
export async function aviOptions(source: ByteSource): Promise<string[]> {
  let end = 0;
  for (let count = 0; end < source.size && count < MAX_CHUNKS; count++) {
    const header = await source.read(end, RIFF_HEADER_BYTES);
    if (!/^RIFF.{4}AVI[ X]$/s.test(header.toString('latin1'))) break;
    end += 8 + header.readUInt32LE(4);
  }
  return end === source.size ? ['-fflags', '+sortdts'] : [];
}
