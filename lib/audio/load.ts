import { refusal } from '../core/errors';
import { readLanguage } from '../core/language';
import { ModelAligner } from './aligner';
import { frameGeometry, type FrameGeometry } from '../model/network/architecture';
import { describeModel, type ModelDescription, type Weights } from '../model/description';
import { openModelFiles } from '../model/files';
import { ModelProcess } from '../model/runtime/model-process';
import { findOnnxRuntime } from '../model/runtime/onnxruntime';
import { ModelError } from '../model/runtime/protocol';
import { planThreads, readSettings, type Settings } from '../model/settings';
import type { LoadOptions } from '../model/types';
import { Readouts } from './readout';
import type { Aligner } from './types';
import type { WindowPlan } from './windows';

/** Each usual length of frame, from 10 to 320 ms, divides one of these. */
const SPANS_OF_WHOLE_FRAMES = [0.96, 1];

/**
 * Loads a speech model, from the Hugging Face hub or from a folder.
 *
 * @example
 * const aligner = await loadAligner();
 * const { words } = await aligner.align('speech.mp3', 'Hello there.');
 */
export async function loadAligner(options: LoadOptions = {}): Promise<Aligner> {
  const settings = readSettings(options);
  // Before any download, which would be wasted without it.
  const runtime = findOnnxRuntime();
  const description = await describeModel(await openModelFiles(settings), settings);
  const { weights, normalize, sampleRate } = description;
  const { device, fast = false, language, signal } = settings;
  const plan = planThreads(settings, weights);
  const modelProcess = new ModelProcess({ runtime, weights, normalize, device, fast, ...plan });
  try {
    const readouts = new Readouts(description, modelProcess, settings.blank);
    // The first run also proves that the model works.
    const readout = await readouts.find(language, signal).catch(async (error: unknown) => {
      const missing = error instanceof ModelError && error.failure.missing;
      if (!missing || !(await description.fetchExternalData(missing))) throw error;
      return readouts.find(language, signal);
    });
    const geometry = await measure(description, modelProcess, signal);
    const planFor = (spoken: string) =>
      planWindows(description, geometry, { ...settings, language: spoken });
    // Who asks for float32 wants the model's own numbers for every frame.
    const skipsSilence = settings.precision !== 'float32';
    const removesInfrasound = isApproximate(weights);
    return new ModelAligner(
      { modelProcess, readouts, readout, sampleRate, skipsSilence, removesInfrasound, planFor },
      settings,
    );
  } catch (error) {
    await modelProcess.dispose();
    throw error;
  }
}

/** Whatever changes every frame of the output is done only where int8 has changed it already. */
function isApproximate(weights: Weights): boolean {
  return weights.format === 'checkpoint' && weights.precision === 'int8';
}

/** The work of attention grows with the square of a window's length, so short windows are faster. */
function planWindows(
  { weights, sampleRate }: ModelDescription,
  geometry: FrameGeometry,
  settings: Settings,
): WindowPlan {
  const short = isApproximate(weights);
  // The default model loses its way in other languages unless it hears more at once.
  const shortSeconds = readLanguage(settings.language).language === 'en' ? 10 : 15;
  const { windowSeconds = short ? shortSeconds : 30, contextSeconds = short ? 1 : 2 } = settings;
  const frames = (seconds: number) => Math.ceil((seconds * sampleRate) / geometry.stride);
  return {
    ...geometry,
    windowFrames: frames(windowSeconds),
    contextFrames: frames(contextSeconds),
    trustsPauses: settings.contextSeconds === undefined && settings.precision !== 'float32',
  };
}

async function measure(
  { weights, sampleRate }: ModelDescription,
  modelProcess: ModelProcess,
  signal: AbortSignal | undefined,
): Promise<FrameGeometry> {
  if (weights.format === 'checkpoint') return frameGeometry(weights.architecture);
  // An export does not state its geometry, but shows it in how its output grows.
  const countFrames = async (samples: number) =>
    (await modelProcess.run({ samples: new Float32Array(samples) }, signal)).dims[0];
  const frames = await countFrames(sampleRate);
  for (const seconds of SPANS_OF_WHOLE_FRAMES) {
    const added = Math.round(seconds * sampleRate);
    const stride = added / ((await countFrames(sampleRate + added)) - frames);
    // The widest field that gives this many frames.
    if (Number.isInteger(stride) && stride > 0)
      return { stride, field: Math.max(stride, sampleRate - (frames - 1) * stride) };
  }
  const problem = `expected a whole number of samples a frame, got ${frames} frames for ${sampleRate} samples`;
  throw refusal('ERR_INVALID_MODEL', weights.file, problem);
}
