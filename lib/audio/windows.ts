import type { FrameGeometry } from '../model/network/architecture';
import { SampleBuffer } from '../sound/sample-buffer';
import type { Sound } from '../sound/types';

export interface WindowPlan extends FrameGeometry {
  windowFrames: number;
  contextFrames: number;
  /** Whether windows that meet in a pause do with less context. */
  trustsPauses?: boolean;
}

/** One input of the model. It starts on a frame of the whole recording, so nothing can drift. */
export interface Window {
  samples: Float32Array;
  /** Frames of context before those that are kept. */
  skip: number;
  /** Undefined in the last window, which keeps all the rest. */
  keep: number | undefined;
  /** The samples done once this window is, and those that the recording is expected to have. */
  end: number;
  total: number | undefined;
}

/** A window may end this much early, to end in a pause. */
const LEEWAY = 0.3;
/** A pause is the quietest run of this many frames: longer than the silence inside a consonant. */
const PAUSE_FRAMES = 8;
/**
 * Decibels under the window's power. No word crosses a clear pause, so the model need not hear past
 * it. A dip may be a soft sound, or a pause in loud noise, and there it hears the whole context.
 */
const [DIP_DB, CLEAR_PAUSE_DB] = [10, 22];

/** The frames that are heard past a pause. In digital silence its depth is not a number. */
function contextAt(depth: number, contextFrames: number): number {
  const doubt = (CLEAR_PAUSE_DB - depth) / (CLEAR_PAUSE_DB - DIP_DB) || 0;
  return Math.min(Math.max(Math.round(doubt * contextFrames), PAUSE_FRAMES / 2), contextFrames);
}

/** Cuts sound into overlapping windows. Sound shorter than one frame gives none. */
export async function* cutWindows(
  sound: AsyncIterable<Sound>,
  plan: WindowPlan,
): AsyncGenerator<Window, void> {
  const { stride, field, windowFrames, contextFrames } = plan;
  const buffer = new SampleBuffer();
  const leeway = Math.floor(LEEWAY * windowFrames);
  let done = 0;
  let skip = 0;
  let expected: number | undefined;
  const framesLeft = () => Math.floor((buffer.end - field) / stride) + 1 - done;

  /** Mean power from one frame of the recording to another. */
  function power(from: number, to: number): number {
    const samples = buffer.data.subarray(
      Math.max(0, from * stride - buffer.start),
      Math.min(to * stride, buffer.end) - buffer.start,
    );
    let sum = 0;
    for (let i = 0; i < samples.length; i++) sum += samples[i] * samples[i];
    return sum / samples.length;
  }

  /** Keeps from `fewest` to `most` frames: up to where the sound is quietest. */
  function cut(fewest: number, most: number): Window {
    let [keep, least] = [most, Infinity];
    for (let frames = most; frames >= fewest; frames--) {
      const around = power(done + frames - PAUSE_FRAMES / 2, done + frames + PAUSE_FRAMES / 2);
      if (around < least) [keep, least] = [frames, around];
    }
    const depth = 10 * Math.log10(power(done, done + keep) / least);
    const after = plan.trustsPauses ? contextAt(depth, contextFrames) : contextFrames;
    const samples = buffer.copy((done - skip) * stride, (done + keep + after - 1) * stride + field);
    done += keep;
    const window = { samples, skip, keep, end: done * stride, total: expected };
    skip = Math.min(done, after);
    buffer.dropBefore((done - contextFrames) * stride);
    return window;
  }

  for await (const { samples, sampleRate, totalSeconds } of sound) {
    buffer.append(samples);
    expected = totalSeconds && totalSeconds * sampleRate;
    while (framesLeft() >= 2 * windowFrames + contextFrames)
      yield cut(windowFrames - leeway, windowFrames);
  }
  // The last two windows share what is left, so that neither is too short to be heard well.
  const left = framesLeft() - contextFrames;
  if (left > windowFrames) {
    const most = Math.min(windowFrames, Math.ceil((left + leeway) / 2));
    yield cut(left - most, most);
  }
  if (framesLeft() <= 0) return;
  const samples = buffer.copy((done - skip) * stride, buffer.end);
  yield { samples, skip, keep: undefined, end: buffer.end, total: expected };
}
