import { type FileHandle, open } from 'node:fs/promises';
import { types } from 'node:util';
import { type Emissions, type Float32Tensor, readEmissions } from '../emissions/tensors';
import { allocating, type CtcAlignError, mismatch, refusal } from '../core/errors';
import { allocateBytes } from '../core/native';

const MAGIC = '\x93NUMPY';
/** NumPy pads its header to a multiple of this, so that the values are aligned. */
const HEADER_ALIGNMENT = 64;
/** Node reads less than 2 GiB in one call. */
const READ_BYTES = 2 ** 30;
/** From here on the halves are read at once, since filling new pages is bound by the processor. */
const SPLIT_BYTES = 2 ** 23;

const FLOATS = {
  2: { View: Uint16Array, type: 'float16', swap: 'swap16' },
  4: { View: Float32Array, type: 'float32', swap: 'swap32' },
  8: { View: Float64Array, type: 'float64', swap: 'swap64' },
} as const;

interface Header {
  dims: number[];
  itemBytes: keyof typeof FLOATS;
  bigEndian: boolean;
  columnMajor: boolean;
  dataOffset: number;
}

function invalid(name: string, problem: string): CtcAlignError {
  return refusal('ERR_INVALID_FILE', name, problem);
}

function readHeader(bytes: Buffer, name: string): Header {
  if (bytes.length < 12 || bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) {
    throw invalid(name, 'not a .npy file. Write one with numpy.save, not savez or torch.save');
  }
  const [textOffset, textLength] =
    bytes[6] === 1 ? [10, bytes.readUInt16LE(8)] : [12, bytes.readUInt32LE(8)];
  const dataOffset = textOffset + textLength;
  const text = bytes.toString('latin1', textOffset, Math.min(dataOffset, 2 ** 16));
  const descr = /'descr': *('[^']*'|\[)/.exec(text)?.[1];
  const order = /'fortran_order': *(True|False)/.exec(text)?.[1];
  const shape = /'shape': *\(([\d, ]*)\)/.exec(text)?.[1];
  if (dataOffset > bytes.length || !descr || !order || shape === undefined) {
    throw invalid(name, 'the .npy header is cut short or damaged');
  }
  if (!/^'[<>]f[248]'$/.test(descr)) {
    throw invalid(name, `expected float16, float32 or float64 values, got dtype ${descr}`);
  }
  return {
    dims: (shape.match(/\d+/g) ?? []).map(Number),
    itemBytes: Number(descr[3]) as Header['itemBytes'],
    bigEndian: descr[1] === '>',
    columnMajor: order === 'True',
    dataOffset,
  };
}

function transpose(columns: Float32Array, frames: number, classes: number): Float32Array {
  const rows = allocating(() => new Float32Array(columns.length));
  for (let frame = 0; frame < frames; frame++) {
    for (let column = 0; column < classes; column++) {
      rows[frame * classes + column] = columns[column * frames + frame];
    }
  }
  return rows;
}

/** Takes over `bytes`, which start their own buffer: the result may be a view of them. */
function decodeNpy(bytes: Buffer<ArrayBuffer>, name: string): Float32Tensor {
  const { dims, itemBytes, bigEndian, columnMajor, dataOffset } = readHeader(bytes, name);
  const count = dims.reduce((product, size) => product * size, 1);
  const values = bytes.subarray(dataOffset);
  if (values.length !== count * itemBytes) {
    const expected = `${count * itemBytes} bytes of values for shape (${dims.join(', ')})`;
    throw invalid(name, `expected ${expected}, got ${values.length}`);
  }
  const { View, type, swap } = FLOATS[itemBytes];
  if (bigEndian) values[swap]();
  // Moving the values over the header aligns them, whatever padding the writer chose.
  if (dataOffset % itemBytes !== 0) values.copy(bytes);
  const view = new View(bytes.buffer, dataOffset % itemBytes === 0 ? dataOffset : 0, count);
  const { data, frames, classes } = readEmissions({ data: view, dims, type }, name);
  return { data: columnMajor ? transpose(data, frames, classes) : data, dims: [frames, classes] };
}

/**
 * Reads emissions from the bytes of a NumPy `.npy` file of shape `(T, C)` or `(1, T, C)`: floats
 * of 16, 32 or 64 bits, in either byte order, and in C or Fortran order.
 */
export function parseNpy(bytes: Uint8Array): Float32Tensor {
  if (!types.isUint8Array(bytes)) {
    throw mismatch('ERR_INVALID_ARGUMENT', 'bytes', 'a Buffer or Uint8Array', bytes);
  }
  return decodeNpy(Buffer.from(allocating(() => new Uint8Array(bytes).buffer)), 'bytes');
}

/** Reads a range of the file to the same place in `bytes`, and returns how far it got. */
async function fill(file: FileHandle, bytes: Buffer, start: number, end: number): Promise<number> {
  for (let at = start; at < end;) {
    const { bytesRead } = await file.read(bytes, at, Math.min(end - at, READ_BYTES), at);
    if (bytesRead === 0) return at;
    at += bytesRead;
  }
  return end;
}

/** Reads emissions from a NumPy `.npy` file, as `parseNpy` does from its bytes. */
export async function readNpy(path: string | URL): Promise<Float32Tensor> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const bytes = allocateBytes(size);
    const middle = size < SPLIT_BYTES ? size : Math.floor(size / 2);
    const [first, second] = await Promise.all([
      fill(file, bytes, 0, middle),
      fill(file, bytes, middle, size),
    ]);
    return decodeNpy(bytes.subarray(0, first < middle ? first : second), String(path));
  } finally {
    await file.close();
  }
}

/** The bytes of a float32 `.npy` file of shape `(T, C)`, for `numpy.load` or `readNpy`. */
export function toNpy(emissions: Emissions): Buffer {
  const { data, frames, classes } = readEmissions(emissions, 'emissions');
  const text = `{'descr': '<f4', 'fortran_order': False, 'shape': (${frames}, ${classes}), }`;
  const header = Buffer.alloc(2 * HEADER_ALIGNMENT, ' ');
  header.write(`${MAGIC}\x01\x00`, 'latin1');
  header.write(text, header.writeUInt16LE(header.length - 10, 8), 'latin1');
  header.write('\n', header.length - 1);
  const values = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return allocating(() => Buffer.concat([header, values]));
}
