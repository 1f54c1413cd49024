// Cuts the chosen clips out of a recording as it streams past, and stores them as a data set.
import { createHash, type Hash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { CtcAlignError, mismatch } from '../core/errors';
import { checkJobOptions } from '../core/native';
import type { Levels } from '../emissions/loudness';
import {
  channelParts,
  chooseInChannel,
  type Clip,
  type ClipOptions,
  type LeftOut,
  readClipLimits,
} from '../formats/clips';
import { durationOf } from '../formats/transcript';
import { toWav, WAV_HEADER_BYTES } from '../formats/wav';
import { systemError } from '../core/machine-faults';
import { invalidAudio } from '../sound/errors';
import { tapLevels } from '../sound/loudness';
import { readSound } from '../sound/read';
import { withRereadable } from '../sound/streams';
import type { Audio, SoundOptions } from '../sound/types';
import type { Transcript } from '../transcript/types';
import { ClipFolder, LEFT_OUT, MANIFEST } from './clip-folder';

/** Options of `writeClips`. `channel` and `track` are those that were aligned. */
export interface WriteClipsOptions extends ClipOptions, SoundOptions {}

export interface WrittenClip extends Clip {
  /** The WAV file's path inside the folder. */
  file: string;
  /** Seconds of sound in the file. */
  duration: number;
}

export interface WrittenClips {
  clips: WrittenClip[];
  leftOut: LeftOut[];
}

const LISTENING_RATE = 16000;
/** A model's frames end within a frame or two of the sound. */
const DURATION_TOLERANCE = 0.25;

/** Reads a recording for its loudness, checks that it is the transcript's, and feeds `hash` its sound. */
async function listen(
  audio: Audio,
  transcript: Transcript,
  options: SoundOptions,
  hash: Hash,
): Promise<Float32Array> {
  const levels: Levels[] = [];
  const pieces: Float32Array[] = [];
  const keepLoudness = () => pieces.push(...levels.splice(0).map(({ loudness }) => loudness));
  let seconds = 0;
  for await (const { samples } of tapLevels(
    readSound(audio, LISTENING_RATE, options),
    LISTENING_RATE,
    levels,
  )) {
    hash.update(samples);
    seconds += samples.length / LISTENING_RATE;
    keepLoudness();
  }
  keepLoudness();
  const expected = durationOf(transcript);
  if (Math.abs(seconds - expected) > DURATION_TOLERANCE) {
    const problem = `it lasts ${seconds.toFixed(2)} s, but the transcript is of a recording of ${expected.toFixed(2)} s`;
    throw invalidAudio('audio', problem);
  }
  const loudness = new Float32Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const piece of pieces) {
    loudness.set(piece, offset);
    offset += piece.length;
  }
  return loudness;
}

/** Gives each of some ordered clips as a WAV file. */
async function* cut(
  audio: Audio,
  clips: readonly Clip[],
  options: SoundOptions,
): AsyncGenerator<{ clip: Clip; wav: Buffer; duration: number }> {
  let [next, position, rate] = [0, 0, 1];
  let pieces: Float32Array[] = [];
  const finish = () => {
    const wav = toWav(pieces, rate);
    pieces = [];
    const duration = Number(((wav.length - WAV_HEADER_BYTES) / 2 / rate).toFixed(3));
    return { clip: clips[next++], wav, duration };
  };
  for await (const { samples, sampleRate } of readSound(audio, undefined, options)) {
    rate = sampleRate;
    const indexOf = (seconds: number) => Math.max(Math.round(seconds * rate) - position, 0);
    while (next < clips.length && indexOf(clips[next].start) < samples.length) {
      const end = indexOf(clips[next].end);
      pieces.push(samples.slice(indexOf(clips[next].start), end));
      if (end > samples.length) break;
      yield finish();
    }
    if (next === clips.length) return;
    position += samples.length;
  }
  if (pieces.length > 0) yield finish();
}

/** What the lists call a recording that is a file. Each channel and track is a source of its own. */
export function sourceOf(
  file: string,
  folder: ClipFolder,
  { track, channel }: SoundOptions,
): string {
  const parts = Object.entries({ track, channel }).filter(([, value]) => value !== undefined);
  return folder.nameOf(file) + parts.map(([name, value]) => `#${name}=${value}`).join('');
}

/**
 * `writeClips` for an open folder, which the caller flushes. `file` names the recording, and without
 * one its sound does.
 */
export async function addClips(
  folder: ClipFolder,
  { audio, file }: { audio: Audio; file: string | undefined },
  transcript: Transcript,
  options: WriteClipsOptions,
): Promise<WrittenClips> {
  const parts = channelParts(transcript, options);
  const limits = readClipLimits(options);
  const hash = createHash('sha256');
  const clips: WrittenClip[] = [];
  let leftOut: LeftOut[] = [];
  const added: string[] = [];
  const cutChannels = async (sound: Audio): Promise<void> => {
    for (const part of parts) {
      const reading = { ...options, ...part.label };
      const choice = chooseInChannel(part, limits, await listen(sound, transcript, reading, hash));
      leftOut = leftOut.concat(choice.leftOut);
      for await (const { clip, wav, duration } of cut(sound, choice.clips, reading)) {
        const { name, isNew } = await folder.store(wav);
        if (isNew) added.push(name);
        clips.push({ ...clip, file: name, duration });
      }
    }
  };
  try {
    await withRereadable(audio, options.signal, cutChannels);
  } catch (error) {
    folder.remove(added);
    throw error;
  }

  const source =
    file === undefined ? hash.digest('hex').slice(0, 20) : sourceOf(file, folder, options);
  folder.replace(source, {
    [LEFT_OUT]: leftOut.map((piece) => ({ source, ...piece })),
    // NeMo reads `audio_filepath`, and `datasets` reads `file_name`. NeMo would take a field named
    // `offset` for a time inside the clip.
    [MANIFEST]: clips.map(({ file, duration, text, spoken, speaker, start, channel }) => ({
      ...{ audio_filepath: file, file_name: file, duration, text, normalized_text: spoken },
      ...{ speaker, source, source_start: start, source_channel: channel },
    })),
  });
  return { clips, leftOut };
}

/**
 * Writes what was said as written into `folder`, as WAV clips with a manifest. They take the place
 * of any earlier clips of the same recording, and join those of others.
 */
export async function writeClips(
  audio: Audio,
  transcript: Transcript,
  folder: string,
  options: WriteClipsOptions = {},
): Promise<WrittenClips> {
  checkJobOptions(options);
  if (typeof folder !== 'string' || folder === '') {
    throw mismatch('ERR_INVALID_ARGUMENT', 'folder', "a folder's path", folder);
  }
  const isFileUrl = (audio as URL | undefined)?.protocol === 'file:';
  const path = isFileUrl ? fileURLToPath(audio as URL) : audio;
  const file = typeof path === 'string' ? path : undefined;
  try {
    const opened = new ClipFolder(folder);
    const written = await addClips(opened, { audio, file }, transcript, options);
    opened.flush();
    return written;
  } catch (error) {
    const isSystem = !(error instanceof CtcAlignError) && (error as NodeJS.ErrnoException)?.syscall;
    throw isSystem ? systemError('could not write the clips', error) : error;
  }
}
