// Reads a model's small files, and finds its weights.
import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { CtcAlignError, mismatch } from '../core/errors';
import { parseJson } from '../core/json';
import { chooseLanguage } from '../core/language';
import { parseTokenFile } from '../emissions/token-files';
import { readVocabulary } from '../emissions/vocabulary';
import { isPlainPath } from './hub/repository';
import type { Settings } from './settings';
import type { Precision } from './types';
import { readArchitecture, type Architecture } from './network/architecture';
import type { ModelFiles } from './files';

export interface CheckpointWeights {
  format: 'checkpoint';
  files: string[];
  architecture: Architecture;
  precision: Precision;
  /** Whether each language brings its own adapter layers and output layer, as in MMS. */
  adaptable: boolean;
}

export type Weights = CheckpointWeights | { format: 'onnx'; file: string };

/** The part of a model that may depend on the language. */
export interface LanguageFiles {
  /** Not yet checked against the model's output. */
  vocabulary: unknown;
  /** The file of the language's own weights. */
  adapter?: string;
}

export interface ModelDescription {
  weights: Weights;
  /** The key of a language in a model with adapters, and `''` in any other. */
  adapterName(language: string): string;
  findLanguage(adapterName: string, signal: AbortSignal | undefined): Promise<LanguageFiles>;
  /** Downloads files that an export names for its weights. Returns whether all are there now. */
  fetchExternalData(names: string[]): Promise<boolean>;
  /** The column of the padding token. */
  padding: number | undefined;
  /** The token between words, if the tokenizer names one. */
  delimiter: string | undefined;
  sampleRate: number;
  /** Whether the model expects samples with zero mean and unit variance. */
  normalize: boolean;
}

type Json = Record<string, unknown>;

const FLOAT_EXPORTS = ['model.onnx', 'onnx/model.onnx'];
/** As sherpa-onnx and Transformers.js name them. */
const INT8_EXPORTS = ['model.int8.onnx', 'onnx/model_int8.onnx', 'onnx/model_quantized.onnx'];

/** The weights come last, so that a model which cannot be used is refused before they download. */
export async function describeModel(
  files: ModelFiles,
  settings: Settings,
): Promise<ModelDescription> {
  const reader = new Reader(files, settings);
  const config = await reader.json('config.json');
  const sound = await reader.preprocessor();
  const vocabulary = await reader.vocabulary();
  const delimiter = await reader.delimiter();
  const codes = Object.keys(vocabulary);
  const adaptable = codes.length > 1 && typeof (vocabulary as Json)[codes[0]] === 'object';
  const adapterName = (language: string) =>
    adaptable ? chooseLanguage(codes, language, 'ERR_INVALID_MODEL') : '';
  const tokensOf = (name: string) => (adaptable ? (vocabulary as Json)[name] : vocabulary);
  const ownAdapter = adapterName(settings.language);
  // Only to refuse a bad vocabulary early. It is read again once the model's output is known.
  readVocabulary(tokensOf(ownAdapter), {
    classes: (!adaptable && wholeNumber(config?.vocab_size)) || 0,
    blank: settings.blank ?? 0,
  });

  const { weights, exportName = '' } = await reader.weights(config, adaptable);
  return {
    ...sound,
    weights,
    delimiter,
    padding: wholeNumber(config?.pad_token_id),
    adapterName,
    async findLanguage(name, signal) {
      const tokens = { vocabulary: tokensOf(name) };
      if (adaptable && weights.format === 'checkpoint') {
        const later = new Reader(files.reopen?.(signal) ?? files, settings);
        return {
          ...tokens,
          adapter: await later.require(`adapter.${name}.safetensors`, `adapter.${name}.bin`),
        };
      }
      if (name === ownAdapter) return tokens;
      throw reader.invalid(
        `an ONNX export holds one language's adapter, here ${ownAdapter}, and cannot change to ${name}`,
      );
    },
    async fetchExternalData(names) {
      for (const name of names) {
        if (await files.find(posix.join(posix.dirname(exportName), name))) continue;
        const unavailable = files.unavailable?.();
        if (unavailable) throw unavailable;
        return false;
      }
      return true;
    },
  };
}

function wholeNumber(value: unknown): number | undefined {
  return Number.isInteger(value) ? (value as number) : undefined;
}

class Reader {
  constructor(
    private readonly files: ModelFiles,
    private readonly settings: Settings,
  ) {}

  invalid(cause: string): CtcAlignError {
    return new CtcAlignError(
      'ERR_INVALID_MODEL',
      `Cannot load the model ${this.settings.model}: ${cause}`,
    );
  }

  async json(name: string): Promise<Json | undefined> {
    const text = await this.text(name);
    if (text === undefined) return undefined;
    const value = parseJson(text, `${this.settings.model}: ${name}`, 'ERR_INVALID_MODEL');
    if (typeof value === 'object' && value !== null) return value as Json;
    throw this.invalid(`${name} is not valid: expected an object`);
  }

  /** Transformers 5 saves these settings inside `processor_config.json`. */
  async preprocessor(): Promise<{ sampleRate: number; normalize: boolean }> {
    const {
      sampling_rate = 16000,
      do_normalize = true,
      feature_size = 1,
    } = (await this.json('preprocessor_config.json')) ??
    ((await this.json('processor_config.json'))?.feature_extractor as Json | undefined) ??
    {};
    if (feature_size !== 1)
      throw this.invalid('it takes spectrograms; expected a model that takes samples');
    const sampleRate = wholeNumber(sampling_rate) ?? 0;
    if (sampleRate > 0) return { sampleRate, normalize: Boolean(do_normalize) };
    const place = 'preprocessor_config.json: sampling_rate';
    throw mismatch('ERR_INVALID_MODEL', place, 'a whole number', sampling_rate);
  }

  async vocabulary(): Promise<object> {
    const vocabulary = await this.json('vocab.json');
    if (vocabulary) return vocabulary;
    const lines = (await this.text('tokens.txt')) ?? (await this.text('vocab.txt'));
    if (lines === undefined) throw this.lacks('vocab.json, tokens.txt or vocab.txt');
    return parseTokenFile(lines, 'tokens.txt');
  }

  async delimiter(): Promise<string | undefined> {
    // The default model's is the usual one, and a cache that lacks the file must need no network.
    if (!this.settings.modelWasChosen) return undefined;
    const token = (await this.json('tokenizer_config.json'))?.word_delimiter_token;
    const name = (token as Json | null | undefined)?.content ?? token;
    return typeof name === 'string' ? name : undefined;
  }

  async weights(
    config: Json | undefined,
    adaptable: boolean,
  ): Promise<{ weights: Weights; exportName?: string }> {
    if (this.files.onnx) return { weights: { format: 'onnx', file: this.files.onnx } };
    const { device, precision } = this.settings;
    const architecture = config && readArchitecture(config);
    const checkpoint = async (name: string) => {
      const files = typeof architecture === 'object' && (await this.shards(name));
      if (!files) return undefined;
      // The cost of int8 in accuracy has been measured on the base style only.
      const usual = device === 'cpu' && !architecture.do_stable_layer_norm ? 'int8' : 'float32';
      const weights = { files, architecture, precision: precision ?? usual, adaptable };
      return { weights: { format: 'checkpoint', ...weights } as const };
    };
    const exports =
      precision === 'int8'
        ? [...INT8_EXPORTS, ...FLOAT_EXPORTS]
        : [...FLOAT_EXPORTS, ...INT8_EXPORTS];
    const found =
      (await checkpoint('model.safetensors')) ??
      (await checkpoint('pytorch_model.bin')) ??
      (await this.onnx(exports));
    if (found) return found;
    if (typeof architecture === 'string')
      throw this.files.unavailable?.() ?? this.invalid(architecture);
    throw this.lacks('config.json with model.safetensors or pytorch_model.bin, and no model.onnx');
  }

  /** The first of these files that the model has. */
  async require(...names: string[]): Promise<string> {
    for (const name of names) {
      const file = isPlainPath(name) && (await this.files.find(name));
      if (file) return file;
    }
    throw this.lacks(names[0]);
  }

  private async shards(name: string): Promise<string[] | undefined> {
    const whole = await this.files.find(name);
    if (whole) return [whole];
    const index = await this.json(`${name}.index.json`);
    if (!index?.weight_map) return undefined;
    const shards: string[] = [];
    for (const shard of new Set(Object.values(index.weight_map)))
      shards.push(await this.require(String(shard)));
    return shards;
  }

  private async onnx(
    names: string[],
  ): Promise<{ weights: Weights; exportName: string } | undefined> {
    for (const exportName of names) {
      const file = await this.files.find(exportName);
      if (file) return { weights: { format: 'onnx', file }, exportName };
    }
    return undefined;
  }

  private lacks(what: string): CtcAlignError {
    return this.files.unavailable?.() ?? this.invalid(`it has no ${what}`);
  }

  private async text(name: string): Promise<string | undefined> {
    const file = await this.files.find(name);
    if (!file) return undefined;
    const bytes = await readFile(file).catch((error: Error) => {
      throw this.invalid(error.message);
    });
    return new TextDecoder().decode(bytes);
  }
}
