// A data set on disk: WAV files, the manifest that lists them, and the list of what was left out.
// It gathers any number of recordings, and nothing in it is replaced unless it was written here.
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { refusal } from '../core/errors';
import { writeWhole, writeWholeSync } from '../formats/write-file';

/** A line of either list. */
export interface Row {
  /** The recording that it comes from. */
  source: string;
  file_name?: string;
  faults?: unknown;
}

/** The only name under which Hugging Face `datasets` looks for a JSONL manifest. */
export const MANIFEST = 'metadata.jsonl';
export const LEFT_OUT = 'left-out.jsonl';
const CLIP_NAME = /^audio\/[0-9a-f]{20}\.wav$/;

const LISTS = {
  [MANIFEST]: ({ file_name }: Row) => CLIP_NAME.test(file_name ?? ''),
  [LEFT_OUT]: ({ faults }: Row) => Array.isArray(faults),
};
type ListName = keyof typeof LISTS;
type Rows = Record<ListName, Row[]>;
const LIST_NAMES = [LEFT_OUT, MANIFEST] as const;

/** Running every recording again rewrites the lists at most this often, however many there are. */
const MAX_REWRITES = 64;

function toLines(rows: readonly Row[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

function parseRow(line: string): Row | undefined {
  try {
    return JSON.parse(line) as Row;
  } catch {
    return undefined;
  }
}

export class ClipFolder {
  private readonly sources = new Set<string>();
  /** Lists whose last line has no line break, as an editor may leave them. */
  private readonly unended = new Set<ListName>();
  /** The manifest as it was when the folder was opened: each clip's recording, and how many each has. */
  private readonly owners = new Map<string | undefined, string>();
  private readonly clipCounts = new Map<string, number>();
  /** New rows for recordings that are listed already. They wait for the next rewrite. */
  private readonly pending = new Map<string, Rows>();
  private readonly waiting: (() => void)[] = [];

  /** Makes the folder. Fails if it holds another's file under the name of one of the lists. */
  constructor(readonly path: string) {
    for (const { row } of LIST_NAMES.flatMap((name) => this.read(name))) {
      this.sources.add(row.source);
      if (!row.file_name) continue;
      this.owners.set(row.file_name, row.source);
      this.clipCounts.set(row.source, (this.clipCounts.get(row.source) ?? 0) + 1);
    }
    mkdirSync(join(path, 'audio'), { recursive: true });
  }

  /** What the lists call a file: its path from the folder, so that the two may move together. */
  nameOf(file: string): string {
    return relative(realpathSync(this.path), realpathSync(file)).replaceAll(sep, '/');
  }

  has(source: string): boolean {
    return this.sources.has(source);
  }

  /**
   * Stores a clip under a hash of its bytes, so it never takes the place of another file. The
   * recording's name is not used, since `datasets` takes "test" or "dev" in a path for a split.
   */
  async store(wav: Buffer): Promise<{ name: string; isNew: boolean }> {
    const name = `audio/${createHash('sha256').update(wav).digest('hex').slice(0, 20)}.wav`;
    const isNew = !existsSync(join(this.path, name));
    if (isNew) await writeWhole(join(this.path, name), wav);
    return { name, isNew };
  }

  remove(clipNames: Iterable<string>): void {
    for (const name of clipNames) rmSync(join(this.path, name), { force: true });
  }

  /**
   * Puts these rows in place of a recording's earlier ones. Those of a new recording are listed at
   * once, and others by the next `flush`. Both are synchronous, so that recordings which end
   * together lose none of each other's rows.
   */
  replace(source: string, rows: Rows): void {
    const oldName = this.oldNameOf(rows[MANIFEST]);
    if (oldName !== undefined) this.pending.set(oldName, { [LEFT_OUT]: [], [MANIFEST]: [] });
    if (this.has(source) || oldName !== undefined || this.unended.size > 0)
      this.pending.set(source, rows);
    else for (const name of LIST_NAMES) appendFileSync(join(this.path, name), toLines(rows[name]));
    this.sources.add(source);
    if (this.pending.size >= this.sources.size / MAX_REWRITES) this.flush();
  }

  /** Calls `callback` as soon as the lists on disk hold all the rows that have been given. */
  whenListed(callback: () => void): void {
    if (this.pending.size === 0) callback();
    else this.waiting.push(callback);
  }

  /** Rewrites the lists with the rows that wait, and deletes the clips that are no longer listed. */
  flush(): void {
    if (this.pending.size === 0) return;
    for (const name of LIST_NAMES) {
      const old = this.read(name);
      const kept = old.filter(({ row }) => !this.pending.has(row.source));
      const added = [...this.pending.values()].flatMap((rows) => rows[name]);
      writeWholeSync(
        join(this.path, name),
        kept.map(({ line }) => `${line}\n`).join('') + toLines(added),
      );
      if (name !== MANIFEST) continue;
      const stale = new Set(old.map(({ row }) => row.file_name!));
      for (const row of [...kept.map(({ row }) => row), ...added]) stale.delete(row.file_name!);
      this.remove(stale);
    }
    this.unended.clear();
    this.pending.clear();
    for (const callback of this.waiting.splice(0)) callback();
  }

  /** A recording that was renamed has all the clips of a listed one whose file is gone. */
  private oldNameOf(clips: readonly Row[]): string | undefined {
    const isGone = (source: string): boolean =>
      !existsSync(
        join(realpathSync(this.path), source.replace(/(?:#(?:track|channel)=\d+)+$/, '')),
      );
    const owners = [...new Set(clips.map(({ file_name }) => file_name))].map((clip) =>
      this.owners.get(clip),
    );
    const hasAllOf = (source: string): boolean =>
      owners.filter((owner) => owner === source).length === this.clipCounts.get(source);
    return [...new Set(owners)].find((source) => source && hasAllOf(source) && isGone(source));
  }

  private read(name: ListName): { row: Row; line: string }[] {
    const path = join(this.path, name);
    const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
    if (text !== '' && !text.endsWith('\n')) this.unended.add(name);
    return text.split('\n').flatMap((untrimmed, at) => {
      const line = untrimmed.trim();
      if (line === '') return [];
      const row = parseRow(line);
      if (typeof row?.source === 'string' && LISTS[name](row)) return [{ row, line }];
      const problem = `line ${at + 1} is not one of ctc-align's, so the file is left alone`;
      throw refusal('ERR_INVALID_FILE', path, `${problem}. Use another folder`);
    });
  }
}
