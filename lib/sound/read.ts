import { setImmediate as nextTurn } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';
import { CtcAlignError, mismatch } from '../core/errors';
import { readWhole } from '../core/options';
import { isMachineFault, systemError } from '../core/machine-faults';
import { checkFinite, invalidAudio, noSuchPart } from './errors';
import { decodeWithFfmpeg } from './ffmpeg/decode';
import { Mixer } from './mix';
import { openMp3 } from './mp3';
import { resample } from './resample';
import { openBytes, openFile } from './sources';
import { isStream, storeStream } from './streams';
import type {
  Audio,
  AudioStream,
  ByteSource,
  Channel,
  Decoded,
  Samples,
  Sound,
  SoundOptions,
  SoundRequest,
} from './types';
import { openWav } from './wav';

const MIN_SAMPLE_RATE = 1000;
const MAX_SAMPLE_RATE = 768_000;
/** Between turns of the event loop. */
const SAMPLES_AT_A_TIME = 1 << 15;

/**
 * Streams any form of audio as mono, in pieces that each take a few milliseconds. With no
 * `sampleRate`, it keeps the rate at which the recording begins.
 */
export async function* readSound(
  audio: Audio,
  sampleRate: number | undefined,
  { signal, channel, track }: SoundOptions = {},
): AsyncGenerator<Sound> {
  if (channel !== undefined) readWhole('channel', channel, 0);
  if (track !== undefined) readWhole('track', track, 0);
  const name = typeof audio === 'string' ? audio : 'audio';
  const decoded = decode(audio, { signal, channel, track, sampleRate });
  let seconds = 0;
  try {
    for await (const sound of resample(toMono(decoded, name, channel), sampleRate)) {
      signal?.throwIfAborted();
      checkFinite(name, sound.samples, sound.sampleRate, seconds);
      seconds += sound.samples.length / sound.sampleRate;
      yield sound;
    }
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof CtcAlignError) throw cause;
    if (isMachineFault(cause)) throw systemError('could not decode the recording', cause);
    throw invalidAudio(name, `it cannot be decoded (${(cause as Error).message})`, cause);
  }
}

async function* toMono(
  decoded: AsyncIterable<Decoded>,
  name: string,
  channel: number | undefined,
): AsyncGenerator<Sound> {
  const mixer = new Mixer();
  for await (const { channels, sampleRate, totalSeconds } of decoded) {
    checkSampleRate(`${name}: sample rate`, sampleRate);
    if (channel !== undefined && channel >= channels.length)
      throw noSuchPart('channel', channel, name, channels.length);
    const chosen = channel === undefined ? channels : [channels[channel]];
    yield { samples: mixer.mix(chosen, sampleRate), sampleRate, totalSeconds };
  }
}

function decode(audio: Audio, request: SoundRequest): AsyncIterable<Decoded> {
  if (typeof audio === 'string') return decodeFile(audio, audio, request);
  if (types.isUint8Array(audio) || types.isAnyArrayBuffer(audio)) {
    return decodeSource(openBytes(audio, request.signal), request);
  }
  if (isStream(audio)) return decodeStream(audio, request);
  if (typeof audio === 'object' && audio !== null) {
    if ('samples' in audio) return splitSamples(audio, request);
    if (audio.protocol === 'file:') return decode(fileURLToPath(audio), request);
  }
  const expected = "a path, a file's bytes, a stream of them, or { samples, sampleRate }";
  throw mismatch('ERR_INVALID_AUDIO', 'audio', expected, audio);
}

async function* decodeStream(stream: AudioStream, request: SoundRequest): AsyncGenerator<Decoded> {
  const file = await storeStream(stream, request.signal);
  try {
    yield* decodeFile(file.path, 'audio', request);
  } finally {
    await file.remove();
  }
}

async function* decodeFile(
  path: string,
  name: string,
  request: SoundRequest,
): AsyncGenerator<Decoded> {
  const file = await openFile(path, name, request.signal);
  try {
    yield* decodeSource(file, request);
  } finally {
    await file.close();
  }
}

async function* decodeSource(source: ByteSource, request: SoundRequest): AsyncGenerator<Decoded> {
  if (source.size === 0) throw invalidAudio(source.name, 'it is empty (0 bytes)');
  const decoded = (await openWav(source)) ?? (await openMp3(source));
  if (decoded) checkOnlyTrack(source.name, request);
  yield* decoded ?? decodeWithFfmpeg(source, request);
}

async function* splitSamples(
  { samples, sampleRate }: Samples,
  request: SoundRequest,
): AsyncGenerator<Decoded> {
  checkSampleRate('audio.sampleRate', sampleRate);
  checkOnlyTrack('audio', request);
  const channels: unknown[] = Array.isArray(samples) ? [...(samples as unknown[])] : [samples];
  if (
    channels.length === 0 ||
    !channels.every(isChannel) ||
    channels.some(({ length }) => length !== channels[0].length)
  ) {
    const expected =
      'a Float32Array, Float64Array or Int16Array, or one of equal length for each channel';
    throw mismatch('ERR_INVALID_AUDIO', 'audio.samples', expected, samples);
  }
  const { length } = channels[0];
  for (let start = 0; start < length; start += SAMPLES_AT_A_TIME) {
    const piece = channels.map((channel) => channel.subarray(start, start + SAMPLES_AT_A_TIME));
    yield await nextTurn({ channels: piece, sampleRate, totalSeconds: length / sampleRate });
  }
}

function isChannel(value: unknown): value is Channel {
  return types.isFloat32Array(value) || types.isFloat64Array(value) || types.isInt16Array(value);
}

function checkOnlyTrack(name: string, { track }: SoundOptions): void {
  if (track) throw noSuchPart('track', track, name, 1);
}

export function checkSampleRate(name: string, rate: number): void {
  if (Number.isInteger(rate) && rate >= MIN_SAMPLE_RATE && rate <= MAX_SAMPLE_RATE) return;
  throw mismatch(
    'ERR_INVALID_AUDIO',
    name,
    `a whole number from ${MIN_SAMPLE_RATE} to ${MAX_SAMPLE_RATE}`,
    rate,
  );
}
