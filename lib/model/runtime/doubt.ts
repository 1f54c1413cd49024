import type { Float32Tensor } from '../../emissions/tensors';

/** The checkpoints that have fitted weights have their blank first. */
const BLANK = 0;
/** Two seconds: one badly heard phrase must not hide among clear ones. */
const STRETCH_FRAMES = 100;
/** So that a pause with a breath in it is not doubtful for lack of letters. */
const SPARE_LETTERS = 10;

/**
 * Past this, a window goes through the whole network. Clear English measures 0.5 to 1.5, speech in
 * an echoing room or in babble about 1.9, and loud noise, songs and other languages 2 or more.
 */
export const MAX_DOUBT = 1.95;

/** The entropy of a window's most doubtful stretch, in nats for each frame that is not blank. */
export function measureDoubt({ data, dims: [frames, classes] }: Float32Tensor): number {
  // Running sums, up to each frame.
  const [entropy, letters] = [new Float64Array(frames + 1), new Float64Array(frames + 1)];
  const stretch = Math.min(STRETCH_FRAMES, frames);
  let worst = 0;
  for (let end = 1; end <= frames; end++) {
    const row = data.subarray((end - 1) * classes, end * classes);
    entropy[end] = row.reduce(
      (sum, logProb) => sum - Math.exp(logProb) * logProb,
      entropy[end - 1],
    );
    letters[end] = letters[end - 1] + 1 - Math.exp(row[BLANK]);
    if (end < stretch) continue;
    const start = end - stretch;
    const spare = (SPARE_LETTERS * stretch) / STRETCH_FRAMES;
    worst = Math.max(
      worst,
      (entropy[end] - entropy[start]) / (letters[end] - letters[start] + spare),
    );
  }
  return worst;
}
