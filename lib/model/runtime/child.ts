// The entry point of the model's process.
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { withConvertedModel } from '../conversion';
import { withExport } from '../exports';
import type { LaneRequest } from './lane';
import {
  ALONE,
  describeFailure,
  ModelError,
  type Failure,
  type ModelInput,
  type ModelOptions,
  type ModelRequest,
  type Outcome,
} from './protocol';
import { freeOldWindows, Session } from './session';

type Lane = (input: ModelInput) => Promise<Outcome>;

let options: ModelOptions;
let alone: Promise<Session> | undefined;
let lanes: Promise<Lane[]> | undefined;

function withModel<Result>(use: (file: string) => Promise<Result>): Promise<Result> {
  const { weights } = options;
  return weights.format === 'onnx'
    ? withExport(weights.file, use)
    : withConvertedModel(weights, options, use);
}

async function openLanes(): Promise<Lane[]> {
  // One long recording never needs it again, and a later clip can open another.
  const unused = alone;
  alone = undefined;
  await (await unused)?.close();
  return withModel((file) => Promise.all(options.lanes.map((threads) => openLane(file, threads))));
}

/** onnxruntime blocks the thread that calls it, so lanes that run side by side each need their own. */
async function openLane(file: string, threads: number): Promise<Lane> {
  const worker = new Worker(join(__dirname, 'lane.js'));
  const ask = async (request: LaneRequest): Promise<unknown> => {
    worker.postMessage(request);
    return (await once(worker, 'message'))[0];
  };
  const failure = await ask({ file, threads, options });
  if (failure) throw new ModelError(failure as Failure);
  return (input) => ask(input) as Promise<Outcome>;
}

async function answer({ load, lane, ...input }: ModelRequest): Promise<Outcome> {
  if (load) options = load;
  if (lane !== ALONE) return (await (lanes ??= openLanes()))[lane](input);
  alone ??= withModel((file) => Session.open(file, options.threads, options));
  return { logProbs: await (await alone).run(input) };
}

process.on('message', (request: ModelRequest) => {
  freeOldWindows();
  void answer(request)
    .catch(describeFailure)
    .then((outcome) => process.send?.({ ...outcome, lane: request.lane }, () => undefined));
});

// Terminals and service managers signal the whole group, while a server may still be draining.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
// An orderly exit would end the workers inside onnxruntime, which crashes.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
