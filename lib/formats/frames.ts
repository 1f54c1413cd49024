// Files that are a row of audio frames, each with a header that gives its length, as MP3 files are.

const ID3_HEADER_BYTES = 10;
const READ_BYTES = 1 << 15;
/** Noise holds a lone frame header every few kilobytes, but hardly ever this many in a row. */
const FRAMES_TO_TRUST = 3;
/** A few milliseconds of work for a decoder. */
export const FRAMES_AT_A_TIME = 48;

/** A file, wherever it lies. `read` gives fewer bytes at the end. */
export interface FileBytes {
  size: number;
  read(position: number, length: number): Promise<Uint8Array>;
}

/** How a codec marks its frames. */
export interface Framing {
  maxFrameBytes: number;
  /** Nothing if no frame begins at `at`. `format` is what stays the same from frame to frame. */
  readHeader(bytes: Uint8Array, at: number): { length: number; format: number } | undefined;
}

/** Whole frames in a row, all of one format. */
export interface IntactRun {
  bytes: Uint8Array;
  count: number;
  /** Where the run begins in the file. */
  position: number;
  /** The bytes before it that should have been sound. */
  damagedBytes: number;
}

/** Walks past tags and damage. */
export async function* readIntactFrames(
  file: FileBytes,
  start: number,
  framing: Framing,
): AsyncGenerator<IntactRun> {
  const lookahead = (FRAMES_TO_TRUST + 1) * framing.maxFrameBytes;
  let format: number | undefined;
  let damagedBytes = 0;
  let afterTag = true;
  for (let position = start; position < file.size;) {
    const bytes = await file.read(position, READ_BYTES + lookahead);
    const header = framing.readHeader(bytes, 0);
    const isInStep = position === start || (damagedBytes === 0 && header?.format === format);
    if (header && (isInStep || beginsFrames(framing, bytes, 0))) {
      const { count, length } = measureRun(framing, bytes, 0, FRAMES_AT_A_TIME);
      if (count === 0) return;
      // Where files were joined, what lies between them never was sound.
      if (afterTag) damagedBytes = 0;
      yield { bytes: bytes.subarray(0, length), count, position, damagedBytes };
      [format, damagedBytes, afterTag] = [header.format, 0, false];
      position += length;
    } else {
      const tagBytes = id3Length(bytes, 0);
      const skipped = tagBytes || findFramesOrTag(framing, bytes);
      afterTag ||= tagBytes > 0 || /^(TAG|APETAGEX|LYRICSBEGIN)/.test(latin1(bytes, 11));
      damagedBytes += skipped;
      position += skipped;
    }
  }
}

/** Frames of `length` bytes that hold `header` and then zeros. */
export function emptyFrames(header: ArrayLike<number>, length: number, count: number): Uint8Array {
  const frames = new Uint8Array(count * length);
  for (let i = 0; i < count; i++) frames.set(header, i * length);
  return frames;
}

/** The length of the ID3v2 tag at `at`, or 0 if there is none. */
export function id3Length(bytes: Uint8Array, at: number): number {
  if (bytes[at] !== 0x49 || bytes[at + 1] !== 0x44 || bytes[at + 2] !== 0x33) return 0;
  const header = bytes.subarray(at, at + ID3_HEADER_BYTES);
  if (header.length < ID3_HEADER_BYTES || header[3] > 4 || header[4] !== 0) return 0;
  const size = header.subarray(6).reduce((sum, byte) => sum * 128 + byte, 0);
  const hasFooter = (header[5] & 0x10) !== 0;
  return size + ID3_HEADER_BYTES * (hasFooter ? 2 : 1);
}

export function latin1(bytes: Uint8Array, length: number): string {
  return String.fromCharCode(...bytes.subarray(0, length));
}

/** How far to go on from the start of `bytes`, which is not a frame. */
function findFramesOrTag(framing: Framing, bytes: Uint8Array): number {
  const end = Math.min(bytes.length, READ_BYTES);
  let at = 1;
  while (at < end && !beginsFrames(framing, bytes, at) && !id3Length(bytes, at)) at++;
  return at;
}

function beginsFrames(framing: Framing, bytes: Uint8Array, at: number): boolean {
  if (!framing.readHeader(bytes, at)) return false;
  const { count, length } = measureRun(framing, bytes, at, FRAMES_TO_TRUST);
  return count === FRAMES_TO_TRUST || (count > 0 && at + length === bytes.length);
}

/** Counts the whole frames of one format from `start` on. */
function measureRun(framing: Framing, bytes: Uint8Array, start: number, maxCount: number) {
  const format = framing.readHeader(bytes, start)?.format;
  let [count, length] = [0, 0];
  for (; count < maxCount; count++) {
    const header = framing.readHeader(bytes, start + length);
    if (!header || header.format !== format || start + length + header.length > bytes.length) break;
    length += header.length;
  }
  return { count, length };
}
