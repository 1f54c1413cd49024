// The frame headers of formats in which ffmpeg does not get past damage on its own.
import type { Framing } from '../../formats/frames';
import { readHeader as readMp3Header } from '../../formats/mp3-frames';

/** A format with no container, and so with no clock but the count of its frames. */
export interface BareFraming extends Framing {
  /** The start of `frame`, as far as ffmpeg needs it to count a frame of the same kind. */
  copyHeader(frame: Uint8Array): ArrayLike<number>;
}

/** By `frmsizecod / 2`. */
const AC3_KILOBITS = [
  32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512, 576, 640,
];
const AC3_RATES = [48000, 44100, 32000];
const AC3_FRAME_SAMPLES = 1536;
/** A higher `bsid` marks E-AC-3. */
const LAST_AC3_VERSION = 10;
const OGG_HEADER_BYTES = 27;
/** No real frame is shorter than its header and an end mark. */
const MIN_FRAME_BYTES = 8;

/** The number in `count` bits, at most 17, that begin `first` bits after the byte `at`. */
function bits(bytes: Uint8Array, at: number, first: number, count: number): number {
  const i = at + (first >> 3);
  const window = (bytes[i] << 16) | (bytes[i + 1] << 8) | bytes[i + 2];
  return (window >> (24 - (first & 7) - count)) & ((1 << count) - 1);
}

function frameOf(length: number, format: number) {
  return length >= MIN_FRAME_BYTES ? { length, format } : undefined;
}

const adts: BareFraming = {
  maxFrameBytes: 1 << 13,
  readHeader(bytes, at) {
    if (bytes[at] !== 0xff || (bytes[at + 1] & 0xf6) !== 0xf0) return undefined;
    return frameOf(bits(bytes, at, 30, 13), bits(bytes, at, 18, 4));
  },
  copyHeader: (frame) => frame.subarray(0, 7),
};

const loas: BareFraming = {
  maxFrameBytes: 3 + (1 << 13),
  readHeader: (bytes, at) =>
    bits(bytes, at, 0, 11) === 0x2b7 ? frameOf(3 + bits(bytes, at, 11, 13), 0) : undefined,
  // The last bit set is `useSameStreamMux`. Without it, the zeros would be read as new settings.
  copyHeader: (frame) => [...frame.subarray(0, 3), 0x80],
};

const ac3: BareFraming = {
  maxFrameBytes: 1 << 12,
  readHeader(bytes, at) {
    if (bits(bytes, at, 0, 16) !== 0x0b77) return undefined;
    const rateCode = bits(bytes, at, 32, 2);
    const isEnhanced = bits(bytes, at, 40, 5) > LAST_AC3_VERSION;
    if (isEnhanced) return frameOf(2 + 2 * bits(bytes, at, 21, 11), rateCode);
    const rate = AC3_RATES[rateCode];
    const bitsPerSecond = 1000 * AC3_KILOBITS[bits(bytes, at, 34, 5)];
    const padding = rate === 44100 ? bits(bytes, at, 39, 1) : 0;
    const words = Math.floor((bitsPerSecond * AC3_FRAME_SAMPLES) / rate / 16) + padding;
    return frameOf(2 * words, rateCode);
  },
  copyHeader: (frame) => frame.subarray(0, 8),
};

const dts: BareFraming = {
  maxFrameBytes: 1 << 14,
  readHeader(bytes, at) {
    if (bits(bytes, at, 0, 16) !== 0x7ffe || bits(bytes, at, 16, 16) !== 0x8001) return undefined;
    return frameOf(1 + bits(bytes, at, 46, 14), bits(bytes, at, 66, 4));
  },
  copyHeader: (frame) => frame.subarray(0, 15),
};

/** For those that the MP3 decoder does not take, as when a capture begins inside a frame. */
const mp3: BareFraming = {
  maxFrameBytes: 1 << 12,
  readHeader: readMp3Header,
  copyHeader: (frame) => frame.subarray(0, 4),
};

/** Here a frame is a page, whose header ends with the sizes of its segments. */
export const OGG_FRAMING: Framing = {
  maxFrameBytes: 1 << 16,
  readHeader(bytes, at) {
    if (bits(bytes, at, 0, 16) !== 0x4f67 || bits(bytes, at, 16, 16) !== 0x6753) return undefined;
    const sizesAt = at + OGG_HEADER_BYTES;
    const sizes = bytes.subarray(sizesAt, sizesAt + bytes[sizesAt - 1]);
    const headerBytes = OGG_HEADER_BYTES + bytes[sizesAt - 1];
    return frameOf(
      sizes.reduce((sum, size) => sum + size, headerBytes),
      0,
    );
  },
};

/** By ffmpeg's name for the format. */
export const BARE_FRAMINGS = new Map(Object.entries({ aac: adts, ac3, dts, eac3: ac3, loas, mp3 }));
