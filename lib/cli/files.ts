import { accessSync, constants, existsSync, fstatSync, mkdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { writeWholeSync } from '../formats/write-file';
import { blame, usageFailure } from './failure';

/** The same for every name of a file: through links, and in any case where case is ignored. */
function identityOf(path: string): string | undefined {
  try {
    const stats = path === '-' ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    if (!stats.isFile()) return undefined;
    return stats.ino === 0n ? resolve(path) : `${stats.dev}:${stats.ino}`;
  } catch {
    return undefined;
  }
}

/** The files that a run reads, and so must never write. */
export class Inputs {
  private readonly identities: Set<string | undefined>;

  constructor(paths: readonly (string | undefined)[]) {
    this.identities = new Set(paths.map((path) => path && identityOf(path)));
    this.identities.delete(undefined);
  }

  has(path: string): boolean {
    return this.identities.has(identityOf(path));
  }

  /** Makes the folder of an output, and fails before any work if it could not be written. */
  prepareOutput(path: string): void {
    if (this.has(path)) {
      throw usageFailure(`${path} is an input, and inputs are never overwritten. Use another name`);
    }
    if (/[\\/]$/.test(path) || statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw usageFailure(`${path}: expected a file to write, got a folder`);
    }
    mkdirSync(dirname(path), { recursive: true });
    accessSync(existsSync(path) ? path : dirname(path), constants.W_OK);
  }
}

export function writeOutput(path: string, content: string): void {
  try {
    writeWholeSync(path, content);
  } catch (error) {
    blame(path)(error);
  }
}
