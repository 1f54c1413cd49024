import type { FileBytes } from '../../frames';
import { findFirstFrame, readEncoderInfo, readFrames, readHeader } from '../../mp3-frames';
import { readBytes } from './cut';
import { box, words, type Track } from './track';

/** Every decoder's output is this many samples late. */
const DECODER_DELAY = 529;
const WINDOW_BYTES = 1 << 22;

/** Nothing if it is not an MP3 file, or if its sample rate changes. */
export async function indexMp3(file: Blob): Promise<Track | undefined> {
  const source = buffered(file);
  const start = await findFirstFrame(source);
  if (start === undefined) return undefined;
  const head = await source.read(start, 256);
  const first = readHeader(head, 0);
  if (!first) return undefined;
  const { sampleRate, samples, channels } = first;
  // As in the decoder that timed the words, the frame with the encoder's notes takes no time.
  const info = readEncoderInfo(head);
  const delay = info ? samples + info.delay + DECODER_DELAY : 0;

  const sizes: number[] = [];
  const chunks: Track['chunks'] = [];
  const silence: BlobPart[] = [];
  let [silenceEnd, chunkEnd] = [file.size, -1];
  for await (const { bytes, isSilence, ...run } of readFrames(source, start)) {
    const position = isSilence ? silenceEnd : run.position;
    if (isSilence) {
      silence.push(bytes.slice());
      silenceEnd += bytes.length;
    }
    if (position !== chunkEnd) chunks.push({ frame: sizes.length, position });
    chunkEnd = position + bytes.length;
    for (let at = 0, header; (header = readHeader(bytes, at)); at += header.length) {
      if (header.sampleRate !== sampleRate) return undefined;
      sizes.push(header.length);
    }
  }
  return {
    file: new Blob([file, ...silence]),
    description: describe(sampleRate, channels),
    timescale: sampleRate,
    frameTicks: samples,
    sizes,
    chunks,
    timeOf: (frame) => (frame * samples - delay) / sampleRate,
  };
}

function describe(sampleRate: number, channels: number): Blob {
  const [mpeg1, mpeg2, audioStream] = [0x6b, 0x69, 0x15];
  // Each descriptor is a tag, a length and a body.
  const decoder = [4, 13, sampleRate >= 32000 ? mpeg1 : mpeg2, audioStream, ...new Uint8Array(11)];
  const stream = Uint8Array.of(3, 21, 0, 1, 0, ...decoder, 6, 1, 2);
  const format = words([0, 1, 0, 0, (channels << 16) | 16, 0, sampleRate << 16]);
  return new Blob([words([0, 1]), box('mp4a', format, box('esds', words([0]), stream))]);
}

/** Each read of a blob is a trip to another process, so they are made few and large. */
function buffered(file: Blob): FileBytes {
  let [start, held] = [0, new Uint8Array()];
  return {
    size: file.size,
    async read(position, length) {
      if (position < start || Math.min(position + length, file.size) > start + held.length) {
        held = new Uint8Array((await readBytes(file, position, WINDOW_BYTES)).buffer);
        start = position;
      }
      return held.subarray(position - start, position - start + length);
    },
  };
}
