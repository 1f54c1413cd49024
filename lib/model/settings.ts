import { mismatch } from '../core/errors';
import { checkJobOptions, countThreads } from '../core/native';
import { readNumber, readWhole } from '../core/options';
import { readLanguage } from '../core/language';
import type { Weights } from './description';
import type { ModelOptions } from './runtime/protocol';
import { MULTILINGUAL_MODEL } from './suggestions';
import type { Device, LoadOptions } from './types';

const ENGLISH_MODEL = 'facebook/wav2vec2-base-960h';

const DEVICES: readonly Device[] = ['cpu', 'cuda', 'coreml', 'dml', 'webgpu'];

/** One window has too little work to share among more threads. */
const MAX_THREADS_PER_WINDOW = 8;
/** Each lane takes some 50 MB, so past the first count a lane is added only for so many threads. */
const [FEW_LANES, THREADS_PER_LANE, MAX_LANES] = [4, 4, 8];

/** Options of `loadAligner`, checked and with their defaults. */
export interface Settings extends LoadOptions {
  model: string;
  /** False if the model is only the default, whose name is never taken for a folder's. */
  modelWasChosen: boolean;
  revision: string;
  language: string;
  device: Device;
}

export function readSettings(options: LoadOptions): Settings {
  checkJobOptions(options);
  const model =
    options.model === 'multilingual' ? MULTILINGUAL_MODEL : (options.model ?? ENGLISH_MODEL);
  const { revision = 'main', language = 'en', device = 'cpu' } = options;
  const { windowSeconds, contextSeconds, precision, fast, threads } = options;
  const modelWasChosen = options.model !== undefined;

  check('model', model, typeof model === 'string' && model !== '', 'a hub name or a path');
  check('revision', revision, typeof revision === 'string', 'a branch, tag or commit');
  check('device', device, DEVICES.includes(device), `one of ${DEVICES.join(', ')}`);
  check(
    'precision',
    precision,
    [undefined, 'int8', 'float32'].includes(precision),
    "'int8' or 'float32'",
  );
  check('fast', fast, fast === undefined || typeof fast === 'boolean', 'true or false');
  if (threads !== undefined) readWhole('threads', threads, 1, 9999);
  if (windowSeconds !== undefined) readNumber('windowSeconds', windowSeconds, 1, 600);
  if (contextSeconds !== undefined) readNumber('contextSeconds', contextSeconds, 0, 60);
  readLanguage(language);
  return { ...options, model, modelWasChosen, revision, language, device };
}

/** Windows run side by side only where the lanes can share the weights. */
export function planThreads(
  settings: Settings,
  { format }: Weights,
): Pick<ModelOptions, 'threads' | 'lanes'> {
  const total = settings.threads ?? Math.min(countThreads(), MAX_LANES * THREADS_PER_LANE);
  const threads = Math.min(total, MAX_THREADS_PER_WINDOW);
  if (format === 'onnx' || settings.device !== 'cpu' || total === 1)
    return { threads: settings.threads ?? threads, lanes: [] };
  const count = Math.min(
    Math.max(FEW_LANES, Math.floor(total / THREADS_PER_LANE)),
    MAX_LANES,
    total,
  );
  const lanes = Array.from({ length: count }, (_, lane) => Math.floor((total + lane) / count));
  return { threads, lanes };
}

function check(name: string, value: unknown, valid: boolean, expected: string): void {
  if (!valid) throw mismatch('ERR_INVALID_ARGUMENT', name, expected, value);
}
