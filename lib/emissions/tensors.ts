import { types } from 'node:util';
import { allocating, mismatch, refusal } from '../core/errors';
import { checkLimit } from '../core/limits';
import { native } from '../core/native';

/** A row-major tensor, as onnxruntime and Transformers.js make them. */
export interface Tensor {
  /** Floats of 16, 32 or 64 bits. Typed loosely because those libraries type it as a union. */
  readonly data: ArrayLike<unknown>;
  readonly dims: readonly number[];
  /** `'float16'` marks a `Uint16Array` as half-precision floats. */
  readonly type?: string;
}

/** Natural-log probabilities: a `[T, C]` or `[1, T, C]` tensor, or one array a frame. */
export type Emissions =
  Tensor | readonly ArrayLike<number>[] | readonly (readonly ArrayLike<number>[])[];

/** Emissions as this package returns them. */
export interface Float32Tensor {
  data: Float32Array;
  dims: number[];
}

/** Emissions with a checked shape, as the addon reads them. */
export interface Matrix {
  readonly data: Float32Array;
  readonly frames: number;
  readonly classes: number;
}

const addon = native<{
  logSoftmax(logits: Matrix): Float32Array;
  widenHalves(halves: Uint16Array): Float32Array;
}>();

/** Converts the bits of half-precision floats. */
export function widenHalves(halves: Uint16Array): Float32Array {
  return addon.widenHalves(halves);
}

/** Whether `value` is an array or a typed array, from any realm. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || types.isTypedArray(value);
}

/** Whether `value` looks like a tensor. `readTensor` checks it. */
export function isTensor(value: unknown): value is Tensor {
  return typeof value === 'object' && value !== null && 'dims' in value;
}

/** Reads a tensor's fields once, and checks that its data fills its shape. */
export function readTensor({ data, dims, type }: Tensor, name: string): Tensor {
  const sizes: unknown[] | undefined = Array.isArray(dims) ? [...(dims as unknown[])] : undefined;
  if (
    !sizes?.every((size): size is number => Number.isSafeInteger(size) && (size as number) >= 0)
  ) {
    throw mismatch('ERR_INVALID_SHAPE', `${name}.dims`, 'an array of whole numbers', dims);
  }
  if (!isList(data)) throw mismatch('ERR_INVALID_SHAPE', `${name}.data`, 'a typed array', data);
  const count = sizes.reduce((product, size) => product * size, 1);
  if (data.length !== count) {
    const hint = data.length === 0 ? ' (was its buffer transferred?)' : '';
    throw refusal(
      'ERR_INVALID_SHAPE',
      `${name}.data`,
      `expected ${count} values for dims [${sizes.join(', ')}], got ${data.length}${hint}`,
    );
  }
  return { data, dims: sizes, type };
}

/** Part of an array or a typed array, with no copy of the latter. */
export function part(list: ArrayLike<unknown>, start: number, end: number): ArrayLike<unknown> {
  return types.isTypedArray(list)
    ? list.subarray(start, end)
    : Array.prototype.slice.call(list, start, end);
}

/** Checks the shape of any form of emissions. Float32 data is not copied. */
export function readEmissions(emissions: Emissions, name = 'logProbs'): Matrix {
  const unwrapped = unwrapEmissions(emissions, name);
  if (!isTensor(unwrapped)) return fromRows(unwrapped, name);
  const [frames, classes] = unwrapped.dims;
  return { data: toFloat32(unwrapped, classes, name), frames, classes };
}

/** Drops a batch dimension of 1. Checks a tensor's shape, but reads no values. */
export function unwrapEmissions(
  emissions: Emissions,
  name: string,
): Tensor | readonly ArrayLike<number>[] {
  if (isTensor(emissions)) return unwrapTensor(emissions, name);
  if (!Array.isArray(emissions)) {
    throw mismatch(
      'ERR_INVALID_SHAPE',
      name,
      'a { data, dims } tensor or an array of rows',
      emissions,
    );
  }
  const rows: unknown[] = emissions;
  const batchOfOne = rows.length === 1 && Array.isArray(rows[0]) && isList(rows[0][0]);
  return (batchOfOne ? rows[0] : rows) as ArrayLike<number>[];
}

function checkSize(name: string, frames: number, classes: number): void {
  checkLimit(name, 'frames', frames);
  checkLimit(name, 'classes', classes);
  if (classes === 0 && frames > 0)
    throw mismatch('ERR_INVALID_SHAPE', name, 'at least one column', 0);
}

function unwrapTensor(tensor: Tensor, name: string): Tensor {
  const { dims } = tensor;
  if (Array.isArray(dims)) {
    if (dims.length !== 2 && !(dims.length === 3 && dims[0] === 1)) {
      throw mismatch(
        'ERR_INVALID_SHAPE',
        `${name}.dims`,
        '[frames, classes] or [1, frames, classes]',
        dims,
      );
    }
    checkSize(name, dims.at(-2) as number, dims.at(-1) as number);
  }
  const { data, dims: sizes, type } = readTensor(tensor, name);
  return { data, dims: sizes.slice(-2), type };
}

function toFloat32({ data, type }: Tensor, classes: number, name: string): Float32Array {
  if (types.isFloat32Array(data)) return data;
  if (types.isFloat64Array(data)) return allocating(() => new Float32Array(data));
  if (types.isTypedArray(data)) {
    const kind: string = data[Symbol.toStringTag];
    if (kind === 'Float16Array' || (kind === 'Uint16Array' && type === 'float16')) {
      return widenHalves(new Uint16Array(data.buffer, data.byteOffset, data.length));
    }
    throw refusal(
      'ERR_INVALID_SHAPE',
      `${name}.data`,
      `expected float32, float64 or float16 values, got ${kind}`,
    );
  }
  const floats = allocating(() => new Float32Array(data.length));
  copyNumbers(data, floats, 0, classes, name);
  return floats;
}

function fromRows(rows: readonly unknown[], name: string): Matrix {
  const frames = rows.length;
  const classes = isList(rows[0]) ? rows[0].length : Math.min(frames, 1);
  checkSize(name, frames, classes);
  const data = allocating(() => new Float32Array(frames * classes));
  for (let frame = 0; frame < frames; frame++) {
    const row = rows[frame];
    if (!isList(row) || row.length !== classes) {
      const expected =
        frame === 0 ? 'a row of numbers' : `a row of ${classes} numbers, like the first`;
      throw mismatch('ERR_INVALID_SHAPE', `${name}[${frame}]`, expected, row);
    }
    copyNumbers(row, data, frame * classes, classes, name);
  }
  return { data, frames, classes };
}

/** A typed array would turn `null`, which is what JSON makes of -Infinity, into a certain 0. */
function copyNumbers(
  values: ArrayLike<unknown>,
  into: Float32Array,
  offset: number,
  classes: number,
  name: string,
): void {
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== 'number') {
      const place = `frame ${Math.floor((offset + i) / classes)}, column ${(offset + i) % classes}`;
      throw mismatch(
        isList(value) ? 'ERR_INVALID_SHAPE' : 'ERR_INVALID_EMISSION',
        name,
        `a number at ${place}`,
        value,
      );
    }
    into[offset + i] = value;
  }
}

/** Checks a blank index. Pass no `classes` where their number is unknown. */
export function readBlank(blank: unknown = 0, classes = 0): number {
  const limit = classes || 2 ** 31;
  if (typeof blank === 'number' && Number.isInteger(blank) && blank >= 0 && blank < limit)
    return blank;
  throw mismatch('ERR_INVALID_BLANK', 'blank', `a column index from 0 to ${limit - 1}`, blank);
}

/** Turns a model's raw logits into log-probabilities. A tensor keeps its shape, batches too. */
export function logSoftmax(logits: Emissions): Float32Tensor {
  if (isTensor(logits) && logits.dims?.length === 3) {
    const { data, dims, type } = readTensor(logits, 'logits');
    const rows = readEmissions({ data, type, dims: [dims[0] * dims[1], dims[2]] }, 'logits');
    return { data: addon.logSoftmax(rows), dims: [...dims] };
  }
  const matrix = readEmissions(logits, 'logits');
  return { data: addon.logSoftmax(matrix), dims: [matrix.frames, matrix.classes] };
}
