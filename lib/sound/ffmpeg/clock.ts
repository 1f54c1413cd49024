// How far the times that ffmpeg gives for a file can be believed.
import { id3Length } from '../../formats/frames';
import type { ByteSource } from '../types';
import { BARE_FRAMINGS, OGG_FRAMING } from './framings';
import type { Log } from './log';

export interface Clock {
  /** Its reading where a player shows 0:00, if that is known. */
  startSeconds: number | undefined;
  /** Whether ffmpeg makes up the times, as for bare frames. They drift, but do show a lost frame. */
  isMadeUp: boolean;
  /** Whether the file may be several streams end to end, each with its own clock. */
  mayBeSpliced: boolean;
}

/** Formats that are cut and joined as they are. */
const SPLICED_FORMATS = ['mpeg', 'mpegts', 'ogg'];

/** The start of an Ogg page, with the format's version. */
const OGG_PAGE = 'OggS\0';
const OGG_SERIAL_AT = 14;

const FLAC_MAGIC_BYTES = 4;
const BLOCK_HEADER_BYTES = 4;
const LAST_BLOCK = 0x80;
/** Real files have a handful of metadata blocks. */
const MAX_BLOCKS = 1000;
/** Of a frame's header, up to the first byte of the frame's number. */
const FRAME_HEAD_BYTES = 5;

/** Without the file's bytes, it goes by the log alone. */
export async function readClock(
  { format, startSeconds }: Log,
  source: ByteSource | undefined,
): Promise<Clock> {
  const startsAtZero = source && format === 'flac' && !(await isFlacExcerpt(source));
  const isOneStream = source && format === 'ogg' && (await isOneOggStream(source));
  return {
    startSeconds: startsAtZero ? 0 : startSeconds,
    isMadeUp: BARE_FRAMINGS.has(format),
    mayBeSpliced: SPLICED_FORMATS.includes(format) && !isOneStream,
  };
}

/** Whether the first and last pages have the same serial number, which joined files do not. */
async function isOneOggStream(source: ByteSource): Promise<boolean> {
  const head = await source.read(0, OGG_SERIAL_AT + 4);
  const { maxFrameBytes } = OGG_FRAMING;
  const tail = await source.read(Math.max(0, source.size - maxFrameBytes), maxFrameBytes);
  const serialOf = (bytes: Buffer, page: number) =>
    bytes.subarray(page + OGG_SERIAL_AT, page + OGG_SERIAL_AT + 4);
  return serialOf(head, 0).equals(serialOf(tail, tail.lastIndexOf(OGG_PAGE)));
}

/**
 * Whether a FLAC file was cut from a longer one, so that its frames are not numbered from 0.
 * ffmpeg gives the same late start for a file whose first frames are damaged.
 */
async function isFlacExcerpt(source: ByteSource): Promise<boolean> {
  let position = id3Length(await source.read(0, 16), 0) + FLAC_MAGIC_BYTES;
  for (let count = 0; count < MAX_BLOCKS; count++) {
    const header = await source.read(position, BLOCK_HEADER_BYTES);
    if (header.length < BLOCK_HEADER_BYTES) break;
    position += BLOCK_HEADER_BYTES + header.readUIntBE(1, 3);
    if (header[0] & LAST_BLOCK) break;
  }
  const frame = await source.read(position, FRAME_HEAD_BYTES);
  return frame[0] === 0xff && (frame[1] & 0xfe) === 0xf8 && frame[4] > 0;
}
