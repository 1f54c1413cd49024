import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rename, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type { Response } from 'undici';
import { CtcAlignError } from '../../core/errors';
import type { Settings } from '../settings';
import { download, type RemoteFile } from './download';
import { endpoint, hubCache, isOffline } from './environment';
import { networkCause, request } from './request';

const COMMIT = /^[0-9a-f]{40}$/;
const MAX_REDIRECTS = 5;

/** Whether `name` is made of plain parts, and so stays inside any folder or URL that it is put in. */
export function isPlainPath(name: string): boolean {
  return name.split('/').every((part) => /^\w[\w.+-]*$/.test(part));
}

/** A model on the hub, in huggingface_hub's cache. The hub is asked only what the cache cannot tell. */
export class HubRepository {
  /** Why the hub cannot be asked, once that is known. */
  private obstacle = isOffline() ? 'HF_HUB_OFFLINE is set' : undefined;

  private constructor(
    private readonly settings: Settings,
    private readonly folder: string,
    private commit: string | undefined,
  ) {}

  static async open(settings: Settings): Promise<HubRepository> {
    const { model, revision } = settings;
    const folder = join(hubCache(), `models--${model.replace('/', '--')}`);
    const commit = (
      await readFile(join(folder, 'refs', revision), 'utf8').catch(() => revision)
    ).trim();
    return new HubRepository(settings, folder, COMMIT.test(commit) ? commit : undefined);
  }

  /** The same commit, for a call after the loading. */
  reopen(signal: AbortSignal | undefined): HubRepository {
    return new HubRepository({ ...this.settings, signal }, this.folder, this.commit);
  }

  /** The path of a file, downloaded if need be, or nothing if it cannot be had. */
  async find(name: string): Promise<string | undefined> {
    if (this.commit) {
      if (existsSync(this.place('snapshots', name))) return this.place('snapshots', name);
      if (existsSync(this.place('.no_exist', name))) return undefined;
    }
    const remote = await this.lookUp(name);
    if (!remote) return undefined;
    try {
      return await this.fetchFile(name, remote);
    } catch (cause) {
      this.settings.signal?.throwIfAborted();
      const message = `Cannot download ${name} of ${this.settings.model}: ${(cause as Error).message}`;
      throw new CtcAlignError('ERR_MODEL_UNAVAILABLE', message, { cause });
    }
  }

  /** The error for a file that is needed and was not found, if the model itself is not to blame. */
  unavailable(): CtcAlignError | undefined {
    const { model, revision } = this.settings;
    const cause =
      this.obstacle ?? (this.commit ? undefined : `the hub has no such model at "${revision}"`);
    if (!cause) return undefined;
    return new CtcAlignError(
      'ERR_MODEL_UNAVAILABLE',
      `The model ${model} is not a folder, is not in ${hubCache()}, and cannot be downloaded: ${cause}`,
    );
  }

  private place(area: 'snapshots' | '.no_exist', name: string): string {
    return join(this.folder, area, this.commit ?? '', name);
  }

  private async lookUp(name: string): Promise<RemoteFile | undefined> {
    if (this.obstacle) return undefined;
    const { model, revision, signal } = this.settings;
    const url = () =>
      `${endpoint()}/${model}/resolve/${this.commit ?? encodeURIComponent(revision)}/${name}`;
    try {
      const { status, headers } = await head(url(), signal);
      if (status >= 400 && status !== 404) throw new Error(describeStatus(status));
      const commit = headers.get('x-repo-commit');
      if (commit && COMMIT.test(commit)) await this.pin(commit);
      if (status === 404) return await this.recordAbsence(name);
      const etag = (headers.get('x-linked-etag') ?? headers.get('etag'))?.replace(/^W\/|"/g, '');
      const size = headers.get('x-linked-size') ?? headers.get('content-length');
      if (!this.commit || !etag || !/^[\w-]+$/.test(etag) || !size) {
        throw new Error(`${endpoint()} does not answer as a model hub does`);
      }
      return { url: url(), etag, size: Number(size) };
    } catch (error) {
      signal?.throwIfAborted();
      // Not yet an error: the file may be optional, and the rest of the model cached.
      this.obstacle = networkCause(error);
      return undefined;
    }
  }

  /** All files then come from one commit, even if the branch moves. */
  private async pin(commit: string): Promise<void> {
    if (this.commit) return;
    this.commit = commit;
    await publish(join(this.folder, 'refs', this.settings.revision), (path) =>
      writeFile(path, commit),
    );
  }

  private async recordAbsence(name: string): Promise<undefined> {
    // It only saves a request, so a read-only cache can do without.
    if (this.commit)
      await publish(this.place('.no_exist', name), (path) => writeFile(path, '')).catch(
        () => undefined,
      );
    return undefined;
  }

  private async fetchFile(file: string, remote: RemoteFile): Promise<string> {
    const { signal, onProgress } = this.settings;
    const blob = join(this.folder, 'blobs', remote.etag);
    if (!existsSync(blob)) {
      await mkdir(dirname(blob), { recursive: true });
      await download(remote, blob, {
        signal,
        onBytes: (bytes) => onProgress?.({ file, bytes, totalBytes: remote.size }),
      });
    }
    const pointer = this.place('snapshots', file);
    // Windows allows links only in developer mode.
    await publish(pointer, (path) =>
      symlink(relative(dirname(pointer), blob), path).catch(() => copyFile(blob, path)),
    );
    return pointer;
  }
}

/** Stops at a redirect to the storage host: the hub's own answer holds the commit and the hash. */
async function head(
  url: string,
  signal: AbortSignal | undefined,
  redirects = 0,
): Promise<Response> {
  const response = await request('HEAD', url, signal);
  const location = response.headers.get('location');
  if (!location?.startsWith('/') || response.headers.has('x-linked-size')) return response;
  const next = new URL(location, url);
  if (next.origin !== new URL(url).origin || redirects === MAX_REDIRECTS) return response;
  return head(next.href, signal, redirects + 1);
}

function describeStatus(status: number): string {
  const hint =
    status === 401 || status === 403
      ? '; check the name, and set HF_TOKEN if it is private or gated'
      : '';
  return `the hub answered HTTP ${status}${hint}`;
}

/** Makes a file under another name first, so that no reader sees half of it. */
async function publish(path: string, make: (temporary: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = `${path}.${randomUUID()}`;
  await make(temporary);
  await rename(temporary, path);
}
