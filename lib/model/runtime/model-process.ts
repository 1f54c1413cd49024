import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import type { Float32Tensor } from '../../emissions/tensors';
import { CtcAlignError } from '../../core/errors';
import { onAbort } from '../../core/native';
import {
  ALONE,
  ModelError,
  type Failure,
  type ModelInput,
  type ModelOptions,
  type ModelReply,
  type ModelRequest,
} from './protocol';

interface Task {
  input: ModelInput;
  isOneOfMany: boolean;
  resolve(logProbs: Float32Tensor): void;
  reject(reason: unknown): void;
}

/**
 * Runs a model in a child process, in the order asked. Windows get through sooner side by side, one
 * in each lane, but a lone clip is done sooner with all the threads.
 *
 * onnxruntime blocks the thread that calls it, and a worker thread that is ended inside it takes
 * the whole process down. A child can be ended at any time, and is started again if it dies.
 */
export class ModelProcess {
  private child: ChildProcess | undefined;
  private readonly running = new Map<number, Task>();
  private waiting = new Set<Task>();
  private disposal: Promise<void> | undefined;

  constructor(private readonly options: ModelOptions) {}

  /** How many windows run side by side. */
  get lanes(): number {
    return Math.max(this.options.lanes.length, 1);
  }

  checkOpen(): void {
    if (this.disposal) throw disposed();
  }

  /** From samples to `[frames, classes]` log-probabilities. */
  async run(
    input: ModelInput,
    signal: AbortSignal | undefined,
    isOneOfMany = false,
  ): Promise<Float32Tensor> {
    this.checkOpen();
    signal?.throwIfAborted();
    let stopListening: (() => void) | undefined;
    try {
      return await new Promise((resolve, reject) => {
        const task: Task = { input, isOneOfMany, resolve, reject };
        stopListening =
          signal &&
          onAbort(signal, () => {
            this.waiting.delete(task);
            task.reject(signal.reason);
          });
        this.waiting.add(task);
        this.advance();
      });
    } finally {
      stopListening?.();
    }
  }

  dispose(): Promise<void> {
    return (this.disposal ??= this.stop());
  }

  private async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    for (const task of [...this.running.values(), ...this.waiting]) task.reject(disposed());
    this.waiting.clear();
    if (child?.pid === undefined) return;
    child.ref();
    await new Promise((resolve) => child.once('exit', resolve).kill('SIGKILL'));
  }

  private advance(): void {
    for (const task of this.waiting) {
      const lane = this.findLane(task);
      if (lane === undefined) break;
      this.send(task, lane);
    }
    // Only work keeps this process alive. The child leaves when its channel closes.
    const hold = this.running.size > 0 ? 'ref' : 'unref';
    this.child?.[hold]();
    this.child?.channel?.[hold]();
  }

  private findLane({ isOneOfMany }: Task): number | undefined {
    const { running, waiting, options } = this;
    if (running.has(ALONE)) return undefined;
    const isAlone = !isOneOfMany && running.size === 0 && waiting.size === 1;
    if (isAlone || options.lanes.length === 0) return ALONE;
    return [...options.lanes.keys()].find((lane) => !running.has(lane));
  }

  private send(task: Task, lane: number): void {
    this.waiting.delete(task);
    const request: ModelRequest = { ...task.input, lane };
    if (!this.child) request.load = this.options;
    try {
      // A failure to send means that the child has gone, which its own events report.
      (this.child ??= this.start()).send?.(request, () => undefined);
      this.running.set(lane, task);
    } catch (cause) {
      // Some failures to start, such as ENOMEM, are thrown and not emitted.
      const message = `The model's process could not start: ${(cause as Error).message}`;
      task.reject(new CtcAlignError('ERR_INTERNAL', message, { cause }));
    }
  }

  /** A fresh process gives later work its best chance. What other lanes had begun goes first. */
  private fail(failure: Failure, lanes: number[]): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
    for (const lane of lanes) {
      this.running.get(lane)?.reject(new ModelError(failure));
      this.running.delete(lane);
    }
    this.waiting = new Set([...this.running.values(), ...this.waiting]);
    this.running.clear();
    this.advance();
  }

  private start(): ChildProcess {
    const child = fork(join(__dirname, 'child.js'), {
      execArgv: ['--expose-gc'],
      env: { ORT_DISABLE_TELEMETRY: '1', ...process.env, NODE_OPTIONS: '' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const finish = (reply: ModelReply) => {
      if (this.child !== child) return;
      if (!('logProbs' in reply)) return this.fail(reply, [reply.lane]);
      this.running.get(reply.lane)?.resolve(reply.logProbs);
      this.running.delete(reply.lane);
      this.advance();
    };
    const lost = (cause: string) => {
      if (this.child !== child) return;
      this.fail({ code: 'ERR_INTERNAL', message: `The model's process ${cause}` }, [
        ...this.running.keys(),
      ]);
    };
    return child
      .on('message', finish)
      .on('error', (error) => lost(`failed: ${error.message}`))
      .on('exit', (code, signal) =>
        lost(
          signal === 'SIGKILL'
            ? 'was killed, perhaps for lack of memory'
            : `ended with ${signal ?? `code ${code}`}`,
        ),
      );
  }
}

export function disposed(): CtcAlignError {
  return new CtcAlignError('ERR_DISPOSED', 'The aligner has been disposed');
}
