// Runs the model on live sound. It is not causal, so each step hears the latest sound together with
// some before it, and its last frames are heard again in the next step, with what came after them.
import { mismatch } from '../core/errors';
import { onAbort } from '../core/native';
import { Intake, type LiveSound } from '../sound/live';
import { checkSampleRate } from '../sound/read';
import type { TextInput, TextOptions } from '../transcript';
import { Follower, type FollowUpdate } from '../transcript/live/follower';
import { searchedText } from '../transcript/segments/text';
import type { Aligner } from './types';

export type { FollowUpdate, LiveSound };

/** Options of `aligner.follow`. The language defaults to that of `loadAligner`. */
export interface FollowOptions extends Omit<TextOptions, 'onProgress' | 'strict'> {
  /** Samples a second in the sound. */
  sampleRate: number;
}

/** The least sound between updates. A step takes all that has come, so it grows when the model is slow. */
const STEP_SECONDS = 0.2;
/** A frame is settled once the model has heard it with this much sound before it, and after it. */
const [BEFORE_SECONDS, AFTER_SECONDS] = [0.8, 0.24];

/**
 * `aligner.follow`, for a text that has been checked. `modelRate` is the model's sample rate, and
 * `disposal` aborts when the aligner is disposed of, which must not wait for a source that has stalled.
 */
export function follow(
  aligner: Pick<Aligner, 'emissions' | 'frameSeconds'>,
  modelRate: number,
  sound: LiveSound,
  text: TextInput,
  options: FollowOptions & { disposal?: AbortSignal },
): AsyncIterable<FollowUpdate> {
  checkSampleRate('sampleRate', options.sampleRate);
  if (typeof sound?.[Symbol.asyncIterator] !== 'function') {
    const expected = 'an async iterable of Float32Array or Int16Array pieces';
    throw mismatch('ERR_INVALID_AUDIO', 'sound', expected, sound);
  }
  const { language, signal, disposal } = options;
  const { frameSeconds } = aligner;
  const stride = Math.round(frameSeconds * modelRate);
  const [step, before, after] = [STEP_SECONDS, BEFORE_SECONDS, AFTER_SECONDS].map((seconds) =>
    Math.max(Math.round(seconds / frameSeconds), 2),
  );
  const hear = (samples: Float32Array) =>
    aligner.emissions({ samples, sampleRate: modelRate }, { language, signal });

  async function* updates(searched: string): AsyncGenerator<FollowUpdate, void> {
    const intake = new Intake(sound, options.sampleRate, modelRate, signal);
    const stopListening = disposal && onAbort(disposal, () => intake.close());
    try {
      const model = await hear(new Float32Array(step * stride));
      const follower = await Follower.start(searched, model, options);
      const { buffer } = intake;
      for (let settled = 0; ;) {
        const end = await intake.take(step * stride);
        disposal?.throwIfAborted();
        const isLast = intake.hasEnded && end === buffer.end;
        // Less than this may be too short for the model, and holds no word.
        if (end >= step * stride) {
          const first = Math.max(settled - before, 0);
          follower.frames.write(await hear(buffer.copy(first * stride, end)), first, settled);
          settled = Math.max(follower.frames.end - after, settled);
          buffer.dropBefore((settled - before) * stride);
        }
        if (isLast) break;
        if (follower.frames.end > 0) yield await follower.advance(after);
      }
      yield await follower.finish(after);
    } finally {
      stopListening?.();
      intake.close();
    }
  }
  return updates(typeof text === 'string' ? text : searchedText(text));
}
