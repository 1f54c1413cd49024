// The sound that the command puts into a review page.
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { checkPageAudioSize, MAX_PAGE_AUDIO_BYTES } from '../formats/page';
import { toWav, WAV_HEADER_BYTES } from '../formats/wav';
import type { Settings } from './arguments';
import { isEmissionsPath } from './inputs';

const PLAYS_IN_BROWSERS = /\.(?:wav|mp3|flac|og[ga]|opus|m4[ab]|aac|mp4|mov|webm)$/i;
/** Enough for speech, and what nearly every model hears. */
const SAMPLE_RATE = 16_000;

/** The file that goes into the page as it is. A browser would play only its first sound track. */
function playableFile(input: string, { pageAudio, track }: Settings): string | undefined {
  return pageAudio ?? (!track && PLAYS_IN_BROWSERS.test(input) ? input : undefined);
}

export function checkPageAudio(input: string, settings: Settings): void {
  const file = playableFile(input, settings);
  if (file) checkPageAudioSize(statSync(file).size, '--page-audio');
}

/** Nothing if the input has no sound that can be read again, or too much. The page then asks for a file. */
export async function readPageAudio(
  input: string,
  settings: Settings,
): Promise<Buffer | undefined> {
  const file = playableFile(input, settings);
  if (file) return readFile(file);
  if (input === '-' || isEmissionsPath(input) || !statSync(input).isFile()) return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- emissions need no decoder
  const { readSound } = require('../sound/read') as typeof import('../sound/read');
  const pieces: Float32Array[] = [];
  let bytes = WAV_HEADER_BYTES;
  for await (const { samples } of readSound(input, SAMPLE_RATE, { track: settings.track })) {
    if ((bytes += 2 * samples.length) > MAX_PAGE_AUDIO_BYTES) return undefined;
    pieces.push(samples.slice());
  }
  return toWav(pieces, SAMPLE_RATE);
}
