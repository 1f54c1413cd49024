// Keeps converted checkpoints on disk: converting takes seconds, and loading the result far less.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { assetsCache } from './hub/environment';
import type { CheckpointWeights } from './description';
import { MODEL_FILE } from './network/architecture';
import type { Network } from './network/network';
import { loadRuntime } from './runtime/onnxruntime';
import type { ModelOptions } from './runtime/protocol';

const MIN_PACKED_BYTES = 1 << 15;
const VECTOR_BYTES = 64;

/** Whatever decides what a checkpoint is converted to. A new release converts again if it must. */
const CONVERTER_FOLDERS = ['checkpoint', 'network', 'onnx', '../../weights'];

/** Calls `use` with the path of an ONNX model, which may be gone afterwards. */
export async function withConvertedModel<Result>(
  weights: CheckpointWeights,
  { runtime, device }: ModelOptions,
  use: (file: string) => Promise<Result>,
): Promise<Result> {
  const convert = async (folder: string) => {
    const { buildNetworks } = await import('./network/network.js');
    for (const network of await buildNetworks(weights)) {
      write(network, folder);
      if (device === 'cpu') await pack(runtime, network, folder);
    }
  };
  const cached = placeInCache(weights, runtime, device === 'cpu');
  if (isUsable(cached) || (await store(convert, cached))) return use(join(cached, MODEL_FILE));
  // The cache is read-only or full.
  return inScratchFolder(async (folder) => {
    await convert(folder);
    return use(join(folder, MODEL_FILE));
  });
}

export async function inScratchFolder<Result>(
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = fs.mkdtempSync(join(tmpdir(), 'ctc-align-'));
  try {
    return await use(folder);
  } finally {
    remove(folder);
  }
}

function placeInCache(
  { files, ...form }: CheckpointWeights,
  runtime: string,
  packed: boolean,
): string {
  const converter = CONVERTER_FOLDERS.flatMap((name) => filesIn(join(__dirname, name)))
    .filter((file) => /\.(js|safetensors)$/.test(file))
    .map((file) => fs.readFileSync(file));
  const runtimeVersion = fs.readFileSync(join(dirname(runtime), 'version.js'));
  const sources = files.map((file) => fs.realpathSync(file));
  const stamps = sources
    .map((file) => fs.statSync(file))
    .map(({ size, mtimeMs }) => [size, mtimeMs]);
  const kind = digest(...converter, runtimeVersion, ...sources, form.precision, String(packed));
  return join(assetsCache(), 'ctc-align', 'models', kind, digest(JSON.stringify([stamps, form])));
}

function digest(...parts: (string | Buffer)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 16);
}

function filesIn(folder: string): string[] {
  return fs.existsSync(folder)
    ? fs
        .readdirSync(folder)
        .sort()
        .map((name) => join(folder, name))
    : [];
}

/** onnxruntime refuses weights with a second hard link, as `cp -al` and backup tools leave them. */
export function isHardLinked(file: string): boolean {
  return (fs.statSync(file, { throwIfNoEntry: false })?.nlink ?? 1) > 1;
}

/** A usable folder has the graph and its weights. */
function isUsable(folder: string): boolean {
  const files = filesIn(folder);
  return files.length >= 2 && files.includes(join(folder, MODEL_FILE)) && !files.some(isHardLinked);
}

/** Returns whether `folder` now holds the model, by this process's work or by another's. */
async function store(convert: (folder: string) => Promise<void>, folder: string): Promise<boolean> {
  const parent = dirname(folder);
  let draft: string | undefined;
  try {
    fs.mkdirSync(parent, { recursive: true });
    draft = fs.mkdtempSync(join(parent, 'draft-'));
    // A cache that is filled while an image is built is read by another user.
    fs.chmodSync(draft, 0o755);
    await convert(draft);
    filesIn(draft).forEach(flush);
    if (!isUsable(folder)) remove(folder);
    fs.renameSync(draft, folder);
    // Older versions of this checkpoint, and the drafts of processes that were stopped.
    for (const name of fs.readdirSync(parent))
      if (name !== basename(folder)) remove(join(parent, name));
  } catch (error) {
    if (draft) remove(draft);
    if (!(error as NodeJS.ErrnoException).syscall && !isUsable(folder)) throw error;
  }
  return isUsable(folder);
}

function write({ file: name, model, weightsFile, tensors }: Network, folder: string): void {
  fs.writeFileSync(join(folder, name), model);
  const file = fs.openSync(join(folder, weightsFile), 'w');
  try {
    for (const group of tensors) {
      group.make().forEach(({ buffer, byteOffset, byteLength }, index) => {
        const bytes = new Uint8Array(buffer, byteOffset, byteLength);
        for (let done = 0; done < byteLength;) {
          done += fs.writeSync(file, bytes, done, byteLength - done, group.offsets[index] + done);
        }
      });
    }
  } finally {
    fs.closeSync(file);
  }
}

/**
 * Has onnxruntime save the weights in the order that its kernels read them. Sessions then map that
 * file, and so share one copy, where each would have made its own. Another kind of CPU still does.
 */
async function pack(
  runtime: string,
  { file, weightsFile }: Network,
  folder: string,
): Promise<void> {
  const packedFile = `${file}.packed`;
  const [graph, weights] = ['draft.onnx', packedFile].map((name) => join(folder, name));
  const saved = await loadRuntime(runtime)
    .InferenceSession.create(join(folder, file), {
      intraOpNumThreads: 1,
      // The highest level would tie the graph to this CPU.
      graphOptimizationLevel: 'extended',
      optimizedModelFilePath: graph,
      extra: {
        session: {
          save_external_prepacked_constant_initializers: '1',
          optimized_model_external_initializers_file_name: packedFile,
          optimized_model_external_initializers_min_size_in_bytes: String(MIN_PACKED_BYTES),
        },
      },
    })
    .then((session) => session.release())
    // Perhaps there was no room. The model works unpacked, or its loading will say why not.
    .then(
      () => isAligned(graph),
      () => false,
    );
  if (!saved) return [graph, weights].forEach(remove);
  remove(join(folder, weightsFile));
  fs.renameSync(graph, join(folder, file));
}

/**
 * onnxruntime writes tensors end to end, and its kernels crash on one that does not start on a
 * vector's boundary. Real models' large tensors are whole vectors. An entry is `key|start;length;0`.
 */
async function isAligned(graph: string): Promise<boolean> {
  const { listExternalData } = await import('./onnx/schema.js');
  const entries = listExternalData(fs.readFileSync(graph), 'prepacked');
  const starts = entries
    .flatMap((entry) => entry.split('|').slice(1))
    .map((blob) => parseInt(blob));
  return starts.length > 0 && starts.every((start) => start % VECTOR_BYTES === 0);
}

function flush(path: string): void {
  const file = fs.openSync(path, 'r+');
  try {
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}

function remove(path: string): void {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    // Windows keeps a file that is mapped. Leaving it does no harm.
  }
}
