import { type CtcAlignError, refusal } from '../core/errors';

export function invalidAudio(name: string, problem: string, cause?: unknown): CtcAlignError {
  return refusal('ERR_INVALID_AUDIO', name, problem, { cause });
}

/** Refuses NaN and infinite samples. `seconds` is the time of the first. */
export function checkFinite(
  name: string,
  samples: Float32Array,
  sampleRate: number,
  seconds: number,
): void {
  for (let i = 0; i < samples.length; i++) {
    if (Number.isFinite(samples[i])) continue;
    const time = (seconds + i / sampleRate).toFixed(2);
    throw invalidAudio(name, `a sample near ${time} s is NaN or infinite`);
  }
}

export function noSuchPart(
  part: 'channel' | 'track',
  index: number,
  name: string,
  count: number,
): CtcAlignError {
  const range = count === 1 ? `one ${part}, number 0` : `${part}s 0 to ${count - 1}`;
  return refusal(
    'ERR_INVALID_ARGUMENT',
    part,
    `there is no ${part} ${index}: ${name} has ${range}`,
  );
}
