import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as Ort from 'onnxruntime-node';
import { logSoftmax, type Float32Tensor, type Tensor } from '../../emissions/tensors';
import { mismatch, refusal } from '../../core/errors';
import { Checkpoint } from '../checkpoint/checkpoint';
import type { Device } from '../types';
import { SHORTENED_FILE } from '../network/architecture';
import { MAX_DOUBT, measureDoubt } from './doubt';
import { loadRuntime } from './onnxruntime';
import type { ModelInput, ModelOptions } from './protocol';

type Feeds = Record<string, Ort.Tensor>;

/** As in Transformers' feature extractor. */
const VARIANCE_FLOOR = 1e-7;

/** A model in onnxruntime. Its calls block, so it lives in a process of its own. */
export class Session {
  private adapter: { file: string; feeds: Feeds } | undefined;

  private constructor(
    private readonly ort: typeof Ort,
    private readonly session: Ort.InferenceSession,
    private readonly shortened: Ort.InferenceSession | undefined,
    private readonly options: ModelOptions,
  ) {}

  static async open(file: string, threads: number, options: ModelOptions): Promise<Session> {
    const { runtime, device } = options;
    const ort = loadRuntime(runtime);
    const create = (path: string) =>
      ort.InferenceSession.create(path, {
        executionProviders: [device],
        intraOpNumThreads: threads,
        // It would plan, and keep, one more block of memory for each length of input.
        enableMemPattern: false,
      }).catch(async (error: unknown) => {
        if (device !== 'cpu') await checkDevice(ort, device);
        throw error;
      });
    const shortened = join(dirname(file), SHORTENED_FILE);
    const isFast = options.fast && options.weights.format === 'checkpoint' && existsSync(shortened);
    return new Session(
      ort,
      await create(file),
      isFast ? await create(shortened) : undefined,
      options,
    );
  }

  async run({ samples, adapter }: ModelInput): Promise<Float32Tensor> {
    const signal = this.options.normalize ? standardize(samples) : samples;
    const given = adapter === undefined ? {} : await this.readAdapter(adapter);
    if (this.shortened) {
      const logProbs = await this.infer(this.shortened, signal, given);
      if (measureDoubt(logProbs) <= MAX_DOUBT) return logProbs;
    }
    return this.infer(this.session, signal, given);
  }

  async close(): Promise<void> {
    await this.session.release();
    await this.shortened?.release();
  }

  /** An adapter's tensors are inputs of the graph, so every language shares one loaded model. */
  private async readAdapter(file: string): Promise<Feeds> {
    if (this.adapter?.file === file) return this.adapter.feeds;
    const checkpoint = await Checkpoint.open([file]);
    const tensor = (name: string) =>
      new this.ort.Tensor('float32', checkpoint.read(name), checkpoint.shape(name));
    const feeds = Object.fromEntries(
      this.session.inputNames.slice(1).map((name) => [name, tensor(name)]),
    );
    this.adapter = { file, feeds };
    return feeds;
  }

  private async infer(
    session: Ort.InferenceSession,
    signal: Float32Array,
    given: Feeds,
  ): Promise<Float32Tensor> {
    const { inputMetadata, outputNames } = session;
    const feeds = Object.fromEntries(
      inputMetadata.map((input) => [input.name, given[input.name] ?? this.feed(input, signal)]),
    );
    const name = outputNames.find((output) => /logits|log_?probs/i.test(output)) ?? outputNames[0];
    const { data, dims, type } = (await session.run(feeds, [name]))[name] as Tensor;
    if (dims.length !== 3 || dims[0] !== 1) {
      throw mismatch(
        'ERR_INVALID_MODEL',
        `The model's output ${name}`,
        '[1, frames, classes]',
        dims,
      );
    }
    return logSoftmax({ data, type, dims: dims.slice(1) });
  }

  /** Besides samples, exports take an attention mask or the number of samples. */
  private feed(input: Ort.InferenceSession.ValueMetadata, samples: Float32Array): Ort.Tensor {
    const { Tensor } = this.ort;
    if (input.isTensor) {
      const { type, shape } = input;
      if (type === 'float32' && shape.length === 2)
        return new Tensor(type, samples, [1, samples.length]);
      if ((type === 'int64' || type === 'int32') && (shape.length === 1 || shape.length === 2)) {
        const dims = shape.length === 2 ? [1, samples.length] : [1];
        const values =
          shape.length === 2
            ? new Int32Array(samples.length).fill(1)
            : Int32Array.of(samples.length);
        return type === 'int32'
          ? new Tensor(type, values, dims)
          : new Tensor(type, BigInt64Array.from(values, BigInt), dims);
      }
    }
    const expected = 'float32 samples as [batch, samples], their mask, or their number';
    const actual = input.isTensor ? `${input.type} [${input.shape.join(', ')}]` : 'no tensor';
    throw mismatch('ERR_INVALID_MODEL', `The model's input ${input.name}`, expected, actual);
  }
}

/** A thread that makes so few objects would keep tens of megabytes of samples before collecting. */
export function freeOldWindows(): void {
  globalThis.gc?.({ type: 'minor' });
}

/** If not even a graph of one step loads, the machine is at fault and the model is not. */
async function checkDevice(ort: typeof Ort, device: Device): Promise<void> {
  const graph = new (await import('../onnx/graph.js')).Graph();
  const port = (value: string) => [{ value, type: 'float32' as const, dims: [1] }];
  const model = graph.encodeModel(port('x'), port(graph.op('Relu', ['x'])));
  await ort.InferenceSession.create(model, { executionProviders: [device] }).catch(
    (error: Error) => {
      throw refusal(
        'ERR_SYSTEM',
        'device',
        `this machine cannot run a model on '${device}': ${error.message}`,
      );
    },
  );
}

function standardize(samples: Float32Array): Float32Array {
  const { length } = samples;
  let sum = 0;
  for (let i = 0; i < length; i++) sum += samples[i];
  const mean = sum / length;
  let squares = 0;
  for (let i = 0; i < length; i++) squares += (samples[i] - mean) * (samples[i] - mean);
  const gain = 1 / Math.sqrt(squares / length + VARIANCE_FLOOR);
  const standardized = new Float32Array(length);
  for (let i = 0; i < length; i++) standardized[i] = (samples[i] - mean) * gain;
  return standardized;
}
