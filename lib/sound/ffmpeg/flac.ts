import { id3Length } from '../../formats/frames';
import type { ByteSource } from '../types';

const MAGIC_BYTES = 4;
const BLOCK_HEADER_BYTES = 4;
const LAST_BLOCK = 0x80;
/** Real files have a handful of metadata blocks. */
const MAX_BLOCKS = 1000;
/** Of a frame's header, up to the first byte of the frame's number. */
const FRAME_HEAD_BYTES = 5;

/**
 * Whether a FLAC file was cut from a longer one, so that its frames are not numbered from 0.
 * ffmpeg gives the same late start for a file whose first frames are damaged.
 */
export async function isFlacExcerpt(source: ByteSource): Promise<boolean> {
  let position = id3Length(await source.read(0, 16), 0) + MAGIC_BYTES;
  for (let count = 0; count < MAX_BLOCKS; count++) {
    const header = await source.read(position, BLOCK_HEADER_BYTES);
    if (header.length < BLOCK_HEADER_BYTES) break;
    position += BLOCK_HEADER_BYTES + header.readUIntBE(1, 3);
    if (header[0] & LAST_BLOCK) break;
  }
  const frame = await source.read(position, FRAME_HEAD_BYTES);
  return frame[0] === 0xff && (frame[1] & 0xfe) === 0xf8 && frame[4] > 0;
}
