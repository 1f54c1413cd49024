import { allocating, mismatch, refusal } from '../core/errors';
import { readLanguage } from '../core/language';
import { checkLimit } from '../core/limits';
import { alignText, type TextInput, type TextOptions, type Transcript } from '../transcript';
import { checkText } from '../transcript/align-text';
import { disposed, type ModelProcess } from '../model/runtime/model-process';
import type { Settings } from '../model/settings';
import { removeInfrasound } from '../sound/infrasound';
import { tapLevels } from '../sound/loudness';
import { readSound } from '../sound/read';
import { checkJobOptions } from '../core/native';
import type { AudioEmissions } from '../emissions/described';
import type { Levels } from '../emissions/loudness';
import type { Audio } from '../sound/types';
import type { Passage } from '../transcript/passages/finder';
import type { Aligner, AlignOptions, EmissionsOptions } from './types';
import { alignAudio } from './align-audio';
import type { FollowOptions, FollowUpdate, LiveSound } from './follow';
import { mapAhead } from './map-ahead';
import { alignPassages } from './passages';
import type { Readout, Readouts } from './readout';
import { Silences } from './silence';
import { cutWindows, type Window, type WindowPlan } from './windows';

/** A running model, and what its input and output mean. */
interface LoadedModel {
  modelProcess: ModelProcess;
  readouts: Readouts;
  /** That of the language chosen at load. */
  readout: Readout;
  sampleRate: number;
  skipsSilence: boolean;
  removesInfrasound: boolean;
  planFor: (language: string) => WindowPlan;
}

export class ModelAligner implements Aligner {
  readonly model: string;
  readonly vocabulary: readonly string[];
  readonly blank: number;
  readonly frameSeconds: number;
  readonly #loaded: LoadedModel;
  readonly #settings: Settings;
  readonly #disposal = new AbortController();

  constructor(loaded: LoadedModel, settings: Settings) {
    this.#loaded = loaded;
    this.#settings = settings;
    this.model = settings.model;
    this.vocabulary = loaded.readout.vocabulary;
    this.blank = loaded.readout.blank;
    this.frameSeconds = loaded.planFor(settings.language).stride / loaded.sampleRate;
  }

  async align(audio: Audio, text: TextInput, options: AlignOptions = {}): Promise<Transcript> {
    // Before the model runs, which can take minutes.
    this.#checkText(text, options);
    return alignAudio(this, audio, text, options);
  }

  async alignPassages(
    recordings: readonly Audio[],
    text: string,
    options: AlignOptions = {},
  ): Promise<Passage[]> {
    const language = this.#checkText(text, options);
    return alignPassages(this, recordings, text, { ...options, language });
  }

  async alignEmissions(
    emissions: AudioEmissions,
    text: TextInput,
    options: TextOptions = {},
  ): Promise<Transcript> {
    const language = this.#checkText(text, options);
    // Those of another language's adapter have other columns.
    const { vocabulary, blank } = emissions?.vocabulary ? emissions : this;
    const { frameSeconds } = this;
    return alignText(emissions, text, { ...options, language, vocabulary, blank, frameSeconds });
  }

  async emissions(audio: Audio, options: EmissionsOptions = {}): Promise<AudioEmissions> {
    checkJobOptions(options);
    const { modelProcess, readouts, sampleRate, skipsSilence, removesInfrasound, planFor } =
      this.#loaded;
    modelProcess.checkOpen();
    const { signal, onProgress, language = this.#settings.language } = options;
    readLanguage(language);
    const plan = planFor(language);
    const { adapter, vocabulary, blank } = await readouts.find(language, signal);
    const levels: Levels[] = [];
    const recorded = readSound(audio, sampleRate, options);
    const sound = tapLevels(
      removesInfrasound ? removeInfrasound(recorded) : recorded,
      sampleRate,
      levels,
    );
    const silences = new Silences(plan.stride);
    const windows = cutWindows(skipsSilence ? silences.shorten(sound, sampleRate) : sound, plan);
    const infer = async (window: Window) => {
      checkLimit('audio', 'frames', Math.floor(window.end / plan.stride));
      return { ...window, rows: await this.#infer(window, adapter, signal) };
    };
    const parts: Float32Array[] = [];
    let duration = 0;
    // One more than the lanes, so that none waits for the decoder.
    for await (const { rows, end, keep, total } of mapAhead(
      windows,
      infer,
      modelProcess.lanes + 1,
    )) {
      signal?.throwIfAborted();
      parts.push(rows);
      duration = silences.restorePosition(end) / sampleRate;
      const totalSeconds =
        keep === undefined ? duration : total && Math.max(duration, total / sampleRate);
      onProgress?.({ seconds: duration, totalSeconds });
    }
    if (parts.length === 0) {
      const needed = Math.ceil((1000 * plan.field) / sampleRate);
      const name = typeof audio === 'string' ? audio : 'audio';
      throw refusal(
        'ERR_INVALID_AUDIO',
        name,
        `expected at least ${needed} ms of sound, but it is empty or shorter`,
      );
    }
    const data = silences.restoreRows(parts, vocabulary.length, blank);
    const { frameSeconds } = this;
    const dims = [data.length / vocabulary.length, vocabulary.length];
    const loudness = join(levels.map((piece) => piece.loudness));
    const spectrum = join(levels.map((piece) => piece.spectrum));
    return { data, dims, vocabulary, blank, frameSeconds, duration, loudness, spectrum };
  }

  follow(sound: LiveSound, text: TextInput, options: FollowOptions): AsyncIterable<FollowUpdate> {
    const language = this.#checkText(text, options);
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- only live sound needs it
    const { follow } = require('./follow') as typeof import('./follow');
    const disposal = this.#disposal.signal;
    return follow(this, this.#loaded.sampleRate, sound, text, { ...options, language, disposal });
  }

  dispose(): Promise<void> {
    this.#disposal.abort(disposed());
    return this.#loaded.modelProcess.dispose();
  }

  async #infer(
    { samples, skip, keep }: Window,
    adapter?: string,
    signal?: AbortSignal,
  ): Promise<Float32Array> {
    const isOneOfMany = skip > 0 || keep !== undefined;
    const { modelProcess } = this.#loaded;
    const { data, dims } = await modelProcess.run({ samples, adapter }, signal, isOneOfMany);
    const [frames, classes] = dims;
    const end = keep === undefined ? frames : skip + keep;
    if (end > frames) {
      throw mismatch(
        'ERR_INVALID_MODEL',
        this.model,
        `${end} frames for ${samples.length} samples`,
        frames,
      );
    }
    return data.slice(skip * classes, end * classes);
  }

  /** Returns the text's language. */
  #checkText(text: unknown, options: TextOptions | AlignOptions): string {
    this.#loaded.modelProcess.checkOpen();
    checkText(text, options as TextOptions);
    const { language = this.#settings.language } = options;
    readLanguage(language);
    return language;
  }
}

function join(parts: Float32Array[]): Float32Array {
  if (parts.length === 1) return parts[0];
  const whole = allocating(
    () => new Float32Array(parts.reduce((sum, part) => sum + part.length, 0)),
  );
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
