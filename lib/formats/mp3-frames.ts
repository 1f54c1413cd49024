// The frames of an MP3 file. The review page runs this too, so that its times are the decoder's.
import {
  emptyFrames,
  type FileBytes,
  FRAMES_AT_A_TIME,
  id3Length,
  type IntactRun,
  latin1,
  readIntactFrames,
} from './frames';

/** Taggers leave runs of zeros before the first frame. */
const MAX_PADDING_BYTES = 1 << 16;
const MIN_FRAME_BYTES = 24;
const MP3_FRAMING = { maxFrameBytes: 2881, readHeader };

const MPEG_1_RATES = [44100, 48000, 32000];
/** Kilobits a second, by a header's index. 0 is "free format", which the decoder cannot read. */
const BITRATES = {
  layer2: [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
  layer3: [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
  lowRates: [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
};

/** Whole frames in a row, all of one sample rate and number of channels. */
export interface FrameRun {
  bytes: Uint8Array;
  count: number;
  /** Where the run begins in the file, or for silence, where the next real one does. */
  position: number;
  /** Whether it stands in for frames that are lost. */
  isSilence?: boolean;
}

/** What an encoder wrote into the first frame, which holds no sound. */
export interface EncoderInfo {
  frames: number;
  bytes: number;
  /** The samples of silence that it put before the sound. */
  delay: number;
}

/** Where the frames of an MPEG layer II or III file begin. Nothing if it is not one. */
export async function findFirstFrame(file: FileBytes): Promise<number | undefined> {
  for (let position = 0; ;) {
    const head = await file.read(position, MAX_PADDING_BYTES);
    const tagBytes = id3Length(head, 0);
    position += tagBytes;
    if (tagBytes > 0) continue;
    const first = head.findIndex((byte) => byte !== 0);
    return readHeader(head, first) && position + first;
  }
}

/** The file's frames, with silent ones for those that are lost, so that later times stay right. */
export async function* readFrames(file: FileBytes, start: number): AsyncGenerator<FrameRun> {
  let framesPerByte: number | undefined;
  for await (const { damagedBytes, ...run } of readRuns(file, start)) {
    if (damagedBytes > 0) framesPerByte ??= await estimateLoss(file, start);
    const lost = Math.round(damagedBytes * (framesPerByte ?? 0));
    for (let left = lost; left > 0; left -= FRAMES_AT_A_TIME) {
      const count = Math.min(left, FRAMES_AT_A_TIME);
      yield { ...run, count, bytes: silenceLike(run.bytes, count), isSilence: true };
    }
    yield run;
  }
}

/** Nothing if no frame begins at `at`. */
export function readHeader(bytes: Uint8Array, at: number) {
  if (bytes[at] !== 0xff || at + 4 > bytes.length) return undefined;
  // Layer "0" is AAC, and layer I looks the same as a UTF-16 byte order mark.
  const layer = bytes[at + 1] & 0xe6;
  if (layer !== 0xe2 && layer !== 0xe4) return undefined;
  const isLayer3 = layer === 0xe2;
  const version = (bytes[at + 1] >> 3) & 3;
  const isMpeg1 = version === 3;
  const sampleRate = (MPEG_1_RATES[(bytes[at + 2] >> 2) & 3] / 4) * [1, 0, 2, 4][version];
  const kilobits =
    BITRATES[isMpeg1 ? (isLayer3 ? 'layer3' : 'layer2') : 'lowRates'][bytes[at + 2] >> 4];
  if (!sampleRate || !kilobits) return undefined;
  const samples = isLayer3 && !isMpeg1 ? 576 : 1152;
  const padding = (bytes[at + 2] >> 1) & 1;
  const length = Math.floor((samples * kilobits * 125) / sampleRate) + padding;
  const channels = bytes[at + 3] >> 6 === 3 ? 1 : 2;
  // What stays the same from frame to frame.
  const format = (sampleRate * 256 + layer) * 4 + channels;
  return { sampleRate, channels, samples, length, format };
}

/** Nothing unless `frame` is a Xing or Info frame. */
export function readEncoderInfo(frame: Uint8Array): EncoderInfo | undefined {
  const at = latin1(frame, 44).search(/(?<=\0)(Xing|Info)\0\0\0/);
  const flags = frame[at + 7];
  if (at < 0 || (flags & 3) !== 3) return undefined;
  const number = (start: number, length: number) =>
    frame.subarray(start, start + length).reduce((value, byte) => 256 * value + byte, 0);
  // The encoder's own part follows a table for seeking and a measure of quality, if they are there.
  const encoderAt = at + 16 + (flags & 4 ? 100 : 0) + (flags & 8 ? 4 : 0);
  return {
    frames: number(at + 8, 4),
    bytes: number(at + 12, 4),
    delay: number(encoderAt + 21, 2) >> 4,
  };
}

async function* readRuns(file: FileBytes, start: number): AsyncGenerator<IntactRun> {
  for await (const run of readIntactFrames(file, start, MP3_FRAMING)) {
    // An encoder's note begins a file, so files were joined here, and no sound was lost.
    yield run.damagedBytes > 0 && readEncoderInfo(run.bytes) ? { ...run, damagedBytes: 0 } : run;
  }
}

/**
 * How many frames a damaged byte stands for. The encoder's own count says so exactly, if the file
 * has one and has not been cut or joined since. Otherwise the frames that are left set the rate.
 */
async function estimateLoss(file: FileBytes, start: number): Promise<number> {
  let info: EncoderInfo | undefined;
  let [frames, bytes, damagedBytes] = [0, 0, 0];
  for await (const run of readRuns(file, start)) {
    if (frames === 0) info = readEncoderInfo(run.bytes);
    frames += run.count;
    bytes += run.bytes.length;
    damagedBytes += run.damagedBytes;
  }
  // The count leaves out the frame that holds it.
  const lost = info && bytes + damagedBytes >= info.bytes ? info.frames + 1 - frames : -1;
  const isCredible = lost >= 0 && lost * MIN_FRAME_BYTES <= damagedBytes;
  return isCredible ? lost / damagedBytes : frames / bytes;
}

/** A header and zeros make a silent frame. */
function silenceLike(frame: Uint8Array, count: number): Uint8Array {
  const length = readHeader(frame, 0)?.length ?? 0;
  const noChecksum = 1;
  const header = [frame[0], frame[1] | noChecksum, frame[2], frame[3]];
  return emptyFrames(header, length, count);
}
