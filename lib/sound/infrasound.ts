import type { Sound } from './types';

/** The lower limit of hearing. */
const CUTOFF_HERTZ = 20;
/** Far under the step of any recording. Left to fade, the filter would reach slow subnormal numbers. */
const NEGLIGIBLE = 1e-12;

/**
 * Takes out what is too low to hear, with a two-pole Butterworth filter. A breath on the microphone
 * or a loose plug can make it 30 dB louder than the voice, which deafens the model and hides pauses.
 */
export async function* removeInfrasound(sound: AsyncIterable<Sound>): AsyncGenerator<Sound> {
  let state: Float64Array | undefined;
  for await (const piece of sound) {
    if (piece.samples.length === 0) continue;
    // Starting from the first sample keeps a constant offset from making a click.
    state ??= Float64Array.of(piece.samples[0], 0);
    const turn = (2 * Math.PI * CUTOFF_HERTZ) / piece.sampleRate;
    yield { ...piece, samples: filter(piece.samples, turn, state) };
  }
}

function filter(samples: Float32Array, turn: number, state: Float64Array): Float32Array {
  const audible = new Float32Array(samples.length);
  let [low, slope] = [state[0], state[1]];
  for (let i = 0; i < samples.length; i++) {
    const high = (audible[i] = samples[i] - low - Math.SQRT2 * slope);
    slope += turn * high;
    low += turn * slope;
    if (Math.abs(low) + Math.abs(slope) < NEGLIGIBLE) low = slope = 0;
  }
  state.set([low, slope]);
  return audible;
}
