// Recordings as every EPUB reader plays them, and seeks in them exactly: MP3 at a constant bit
// rate, or AAC in MP4.
import { rename, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { CtcAlignError, refusal } from '../core/errors';
import { findFirstFrame, readFrames, readHeader } from '../formats/mp3-frames';
import { invalidAudio } from './errors';
import { Ffmpeg, readTrack } from './ffmpeg/process';
import { openFile } from './sources';

const LAYER_3 = 1;

/** A player finds a time in an MP3 by its share of the bytes, so the frames must be of one size. */
export async function isSteadyMp3(path: string): Promise<boolean> {
  const file = await openFile(path, path, undefined);
  try {
    const start = await findFirstFrame(file);
    if (start === undefined) return false;
    let [shortest, longest, frames] = [Infinity, 0, 0];
    for await (const { bytes, isSilence } of readFrames(file, start)) {
      if (isSilence || ((bytes[1] >> 1) & 3) !== LAYER_3) return false;
      for (let at = 0, header; (header = readHeader(bytes, at)); at += header.length) {
        // The first may be the encoder's note, which has a size of its own.
        if (frames++ === 0) continue;
        [shortest, longest] = [Math.min(shortest, header.length), Math.max(longest, header.length)];
      }
      if (longest > shortest + 1) return false;
    }
    return longest > 0;
  } finally {
    await file.close();
  }
}

/** Writes one sound track as AAC in MP4, with no picture. AAC is copied, and so loses nothing. */
export async function writeAac(path: string, output: string, track = 0): Promise<void> {
  const run = async (options: string, target: string): Promise<void> => {
    const args = [
      ...readTrack(`file:${resolve(path)}`, track),
      '-y',
      ...options.split(' '),
      target,
    ];
    const ffmpeg = await Ffmpeg.start(args, path, undefined);
    try {
      for await (const _ of ffmpeg.output()) void _;
    } catch (error) {
      if (!ffmpeg.log.lacksTrack) throw error;
      throw invalidAudio(path, track > 0 ? `it has no track ${track}` : 'it has no sound track');
    }
  };
  // ADTS can hold AAC alone.
  const isAac = await run('-t 0.1 -c:a copy -f adts', 'pipe:1').then(
    () => true,
    (cause: unknown) => {
      if (!(cause instanceof CtcAlignError) || cause.code !== 'ERR_MISSING_DEPENDENCY')
        return false;
      const problem =
        'an EPUB needs it as AAC, and ffmpeg could not be started: install it (apt install ffmpeg, ' +
        'brew install ffmpeg) or set FFMPEG_PATH';
      throw refusal(cause.code, path, problem, { cause });
    },
  );
  const codec = isAac ? 'copy' : 'aac -aac_coder fast -af aformat=channel_layouts=mono|stereo';
  const partial = `${resolve(output)}.partial`;
  try {
    await run(`-c:a ${codec} -movflags +faststart -f mp4`, `file:${partial}`);
    await rename(partial, output);
  } finally {
    await rm(partial, { force: true });
  }
}
