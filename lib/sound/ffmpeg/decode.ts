import { setImmediate as nextTurn } from 'node:timers/promises';
import { invalidAudio, noSuchPart } from '../errors';
import { storeStream } from '../streams';
import type { ByteSource, Decoded, SoundRequest } from '../types';
import { aviOptions } from './avi';
import { type Clock, readClock } from './clock';
import type { Log } from './log';
import { findPartEnds, MatroskaReader } from './matroska';
import { mendFrames } from './mend';
import { Ffmpeg, readTrack } from './process';
import { CONTINUE_CLOCK, Timeline } from './timeline';
import { chooseTrack } from './tracks';

const COPY_BYTES = 1 << 20;
const SILENCE = new Float32Array(1 << 15);

/** What one ffmpeg process reads. */
interface Input {
  url: string;
  /** For messages. */
  name: string;
  /** The caller's file, unless this is only one of the Matroska files that it joins. */
  source?: ByteSource;
  /** Whether `url` is a mended copy of `source`. */
  isMended?: boolean;
  /** How ffmpeg is to read it. */
  options?: string[];
}

/** Decodes anything that ffmpeg can. */
export async function* decodeWithFfmpeg(
  source: ByteSource,
  request: SoundRequest,
): AsyncGenerator<Decoded, void> {
  const { name } = source;
  const file = source.path ? undefined : await storeStream(readAll(source), request.signal);
  const url = `file:${file?.path ?? source.path}`;
  try {
    const ends = await findPartEnds(source);
    if (ends.length === 1)
      return yield* decodeInput({ url, name, source, options: await aviOptions(source) }, request);
    for (const [i, end] of ends.entries()) {
      const start = ends[i - 1] ?? 0;
      const part = { url: `subfile,,start,${start},end,${end},,:${url}`, name };
      for await (const piece of decodeInput(part, request)) {
        const totalSeconds =
          piece.totalSeconds && (piece.totalSeconds * source.size) / (end - start);
        yield { ...piece, totalSeconds };
      }
    }
  } finally {
    await file?.remove();
  }
}

async function* readAll(source: ByteSource): AsyncGenerator<Buffer> {
  for (let at = 0; at < source.size; at += COPY_BYTES) yield await source.read(at, COPY_BYTES);
}

/** The first process decodes the file, unless its header shows a choice of tracks or a need to mend. */
async function* decodeInput(input: Input, request: SoundRequest): AsyncGenerator<Decoded, void> {
  const { name, source, isMended } = input;
  const { track, signal } = request;
  const ffmpeg = await Ffmpeg.start(commandLine(input, request), name, signal);
  const { log } = ffmpeg;
  const { tracks } = log;
  let mended: AsyncIterable<Uint8Array>[] | undefined;
  try {
    if (tracks.length === 0 && log.lacksTrack) throw invalidAudio(name, 'it has no sound track');
    if (track && tracks.length > 0 && track >= tracks.length)
      throw noSuchPart('track', track, name, tracks.length);
    if (source && !isMended) mended = await mendFrames(source, log.format);
    if (!mended && (track !== undefined || tracks.length <= 1))
      return yield* readOutput(ffmpeg, await readClock(log, source));
  } finally {
    await ffmpeg.stop();
  }
  if (mended) return yield* decodeMended(mended, input, log, request);
  const sample = (track: number) => decodeInput(input, { track, signal, sampleRate: 16000 });
  yield* decodeInput(input, { ...request, track: await chooseTrack(tracks, sample) });
}

async function* decodeMended(
  parts: AsyncIterable<Uint8Array>[],
  original: Input,
  { format, totalSeconds }: Log,
  request: SoundRequest,
): AsyncGenerator<Decoded, void> {
  // Without `-err_detect`, the AC-3 decoder repeats its last sound for each empty frame.
  const options = ['-f', format, '-err_detect', 'crccheck+explode'];
  for (const bytes of parts) {
    const file = await storeStream(bytes, request.signal);
    try {
      const copy = { ...original, url: `file:${file.path}`, isMended: true, options };
      for await (const piece of decodeInput(copy, request)) yield { ...piece, totalSeconds };
    } finally {
      await file.remove();
    }
  }
}

function commandLine(
  { url, options = [] }: Input,
  { track = 0, channel, sampleRate }: SoundRequest,
): string[] {
  // ffmpeg knows which of many channels is the centre, where the speech is. Two stay apart here,
  // since they may cancel.
  const downmix = channel === undefined ? ',aformat=channel_layouts=mono|stereo' : '';
  return [
    ['-copyts', ...options, ...readTrack(url, track)],
    ['-af', CONTINUE_CLOCK + downmix, '-filter_threads', '1'],
    sampleRate ? ['-ar', String(sampleRate)] : [],
    ['-c:a', 'pcm_f32le', '-f', 'matroska', '-write_crc32', '0', '-flush_packets', '0', 'pipe:1'],
  ].flat();
}

async function* readOutput(ffmpeg: Ffmpeg, clock: Clock): AsyncGenerator<Decoded, void> {
  const { totalSeconds } = ffmpeg.log;
  const reader = new MatroskaReader();
  let timeline: Timeline | undefined;
  for await (const chunk of ffmpeg.output()) {
    const packets = reader.push(chunk);
    const { sampleRate, channels } = reader;
    const frameBytes = channels * Float32Array.BYTES_PER_ELEMENT;
    const gathered: Buffer[] = [];
    const flush = () => ({
      channels: separate(gathered.splice(0), channels),
      sampleRate,
      totalSeconds,
    });
    for (const { seconds, bytes } of packets) {
      timeline ??= new Timeline(sampleRate, clock);
      const gap = timeline.place(seconds, bytes.length / frameBytes);
      if (gap > 0) yield flush();
      for (let left = gap; left > 0; left -= SILENCE.length) {
        const silence = Array<Float32Array>(channels).fill(SILENCE.subarray(0, left));
        yield await nextTurn({ channels: silence, sampleRate, totalSeconds });
      }
      gathered.push(gap < 0 ? bytes.subarray(-gap * frameBytes) : bytes);
    }
    if (gathered.length > 0) yield flush();
  }
}

function separate(packets: Buffer[], count: number): Float32Array[] {
  const bytes = Buffer.concat(packets);
  const interleaved = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  if (count === 1) return [interleaved];
  return Array.from({ length: count }, (_, first) => {
    const channel = new Float32Array(interleaved.length / count);
    for (let i = 0; i < channel.length; i++) channel[i] = interleaved[first + i * count];
    return channel;
  });
}
