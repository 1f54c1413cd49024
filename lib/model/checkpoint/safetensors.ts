import { statSync } from 'node:fs';
import { invalidFile, readRange, type StoredTensor } from './stored';

interface HeaderEntry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** The format's own limit. */
const MAX_HEADER_BYTES = 100e6;

export function listSafetensors(file: string): [string, StoredTensor][] {
  const headerBytes = Number(readRange(file, 0, 8).readBigUInt64LE());
  const dataStart = 8 + headerBytes;
  if (headerBytes > MAX_HEADER_BYTES || dataStart > statSync(file).size) {
    throw invalidFile(file, 'it is not a safetensors file (a Git LFS pointer, perhaps)');
  }
  const header = JSON.parse(readRange(file, 8, headerBytes).toString()) as Record<
    string,
    HeaderEntry
  >;
  return Object.entries(header)
    .filter(([name]) => name !== '__metadata__')
    .map(([name, { dtype, shape, data_offsets: offsets }]) => {
      const [start, end] = offsets.map((offset) => dataStart + offset);
      return [name, { file, dtype, shape, start, end }];
    });
}
