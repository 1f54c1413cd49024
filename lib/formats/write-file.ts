// Writing a file whole or not at all. A device or a pipe, which cannot be replaced, is written to.
// The library takes a short write, as on a full disk, for success. So it is given no content, and
// Node fills its temporary file.
import { statSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';

function atomic(): typeof import('write-file-atomic') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- many runs write no file
  return require('write-file-atomic') as typeof import('write-file-atomic');
}

function isSpecial(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === false;
}

export async function writeWhole(path: string, content: string | Buffer): Promise<void> {
  if (isSpecial(path)) return writeFile(path, content);
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the library awaits it
  await atomic()(path, '', { tmpfileCreated: (file) => writeFile(file, content) });
}

/** For the command, which has no other work to keep waiting. It costs far less for a small file. */
export function writeWholeSync(path: string, content: string | Buffer): void {
  if (isSpecial(path)) return writeFileSync(path, content);
  atomic().sync(path, '', { tmpfileCreated: (file) => writeFileSync(file, content) });
}
