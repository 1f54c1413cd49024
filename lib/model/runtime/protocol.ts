// Messages between an aligner, its model's process, and that process's lanes.
import type { Float32Tensor } from '../../emissions/tensors';
import { CtcAlignError, type ErrorCode } from '../../core/errors';
import type { Weights } from '../description';
import type { Device } from '../types';

export interface ModelOptions {
  /** The path of onnxruntime-node. */
  runtime: string;
  weights: Weights;
  normalize: boolean;
  device: Device;
  fast: boolean;
  /** The threads of a window that has the machine to itself. */
  threads: number;
  /** The threads of each lane, in which windows run side by side. Empty if they cannot. */
  lanes: number[];
}

/** In place of a lane: the window has the machine to itself. */
export const ALONE = -1;

/** One window. `adapter` is the file of a language's own weights, for a model that has such. */
export interface ModelInput {
  samples: Float32Array;
  adapter?: string | undefined;
}

/** The first request to a process also says what to load. Each request gets one reply. */
export interface ModelRequest extends ModelInput {
  load?: ModelOptions;
  lane: number;
}

export interface Failure {
  code: ErrorCode;
  message: string;
  /** Files that an export names for its weights, and that are not beside it. */
  missing?: string[];
}

export type Outcome = { logProbs: Float32Tensor } | Failure;
export type ModelReply = Outcome & { lane: number };

/** A failure as an error. Messages between processes and threads cannot carry its fields. */
export class ModelError extends CtcAlignError {
  constructor(readonly failure: Failure) {
    super(failure.code, failure.message);
  }
}

export function describeFailure(error: unknown): Failure {
  const { message, syscall } = error as NodeJS.ErrnoException;
  if (error instanceof ModelError) return error.failure;
  if (error instanceof CtcAlignError) return { code: error.code, message };
  if (/bad_alloc|failed to allocate|allocation failed/i.test(message)) {
    return { code: 'ERR_LIMIT_EXCEEDED', message: `The model ran out of memory: ${message}` };
  }
  return {
    code: syscall ? 'ERR_SYSTEM' : 'ERR_INVALID_MODEL',
    message: `Cannot run the model: ${message}`,
  };
}
