import type { Aligner, AlignOptions, Audio, Device } from '../audio';
import type { LanguageModel } from '../decode';
import type { DescribedEmissions } from '../emissions/described';
import { parseTokenFile } from '../emissions/token-files';
import type { Vocabulary } from '../emissions/vocabulary';
import { findCompanions, loadEmissions, saveEmissions } from '../formats/saved-emissions';
import { clock } from '../formats/times';
import { alignText, type TextInput, type Transcript } from '../transcript';
import { checkText } from '../transcript/align-text';
import { channelsOf } from '../transcript/segments/channels';
import type { Settings } from './arguments';
import { blame, describe, usageFailure } from './failure';
import { isEmissionsPath, readText } from './inputs';
import type { Status } from './status';

export type OnProgress = (stage: string, fraction?: number, detail?: string) => void;

interface RunOptions {
  language: string | undefined;
  onProgress: OnProgress;
  /** Nothing else will be heard, so the model's memory is freed before the result needs its own. */
  isLast?: boolean;
}

/** Takes audio or emissions to a transcript. It loads the model once, and only if it needs it. */
export class Pipeline {
  private aligner: Promise<Aligner> | undefined;
  private languageModel: Promise<LanguageModel> | undefined;
  private vocabulary: Promise<Vocabulary> | undefined;
  private loadFailure: unknown;

  constructor(
    private readonly settings: Settings,
    private readonly status: Status,
  ) {}

  /** Every file that is read for an input. */
  filesOf(input: string): (string | undefined)[] {
    if (!isEmissionsPath(input)) return [input];
    const { vocabulary, loudness, ...others } = findCompanions(input);
    return [input, this.settings.vocabulary ?? vocabulary, loudness, ...Object.values(others)];
  }

  /** Aligns `text`, or with no text, what the model heard. */
  async run(input: string, text: TextInput | undefined, options: RunOptions): Promise<Transcript> {
    const { strict, track, saveEmissions: savePath } = this.settings;
    const { language, onProgress } = options;
    checkText(text ?? '', { language });
    const languageModel = text === undefined ? await this.loadLanguageModel() : undefined;
    const align = async (emissions: DescribedEmissions): Promise<Transcript> => {
      const decodeOptions = { language, languageModel, hotwords: this.settings.hotwords };
      return alignText(
        emissions,
        text ?? (await decoder().decodeAsync(emissions, decodeOptions)).text,
        {
          language,
          strict: text === undefined || strict,
          onProgress: (fraction) => onProgress('Aligning', fraction),
        },
      );
    };
    if (isEmissionsPath(input)) return align(await this.read(input));

    const channels = channelsOf(text ?? '', this.settings.channel);
    if (channels.length > 1 && savePath !== undefined) {
      throw usageFailure('--save-emissions keeps one channel, and the segments name several');
    }
    const aligner = await this.loadAligner();
    const audio: Audio = input === '-' ? process.stdin : input;
    const listening: AlignOptions = {
      language,
      track,
      onProgress: ({ seconds, totalSeconds }) =>
        onProgress('Listening', totalSeconds && seconds / totalSeconds, `at ${clock(seconds)}`),
    };
    onProgress('Listening', 0);
    if (text && channels.length > 1) {
      return aligner.align(audio, text, { ...listening, strict, channel: this.settings.channel });
    }
    const emissions = await aligner.emissions(audio, { ...listening, channel: channels[0] });
    if (options.isLast) await aligner.dispose();
    if (savePath !== undefined) await saveEmissions(savePath, emissions).catch(blame(savePath));
    return align(emissions);
  }

  loadAligner(): Promise<Aligner> {
    return (this.aligner ??= this.loadOnce());
  }

  /** Whether every other recording would fail in the same way. */
  isFatal(error: unknown): boolean {
    return error === this.loadFailure;
  }

  async dispose(): Promise<void> {
    this.status.clear();
    await (await this.aligner?.catch(() => undefined))?.dispose();
  }

  private async read(input: string): Promise<DescribedEmissions> {
    const { vocabulary: path, blank, frameSeconds } = this.settings;
    if (path !== undefined)
      this.vocabulary ??= readText(path).then((text) => parseTokenFile(text, path));
    return loadEmissions(input, { vocabulary: await this.vocabulary, blank, frameSeconds });
  }

  private async loadLanguageModel(): Promise<LanguageModel | undefined> {
    const path = this.settings.lm;
    if (path === undefined) return undefined;
    try {
      return await (this.languageModel ??= decoder().loadLanguageModel(path));
    } catch (error) {
      throw (this.loadFailure = error);
    }
  }

  private async loadOnce(): Promise<Aligner> {
    const { device = 'cpu', cpuFallback } = this.settings;
    try {
      return await this.load(device).catch(async (error: unknown) => {
        if (!cpuFallback || device === 'cpu') throw error;
        const aligner = await this.load('cpu');
        this.status.note(`using the CPU, as ${device} failed: ${describe(error)}`);
        return aligner;
      });
    } catch (error) {
      throw (this.loadFailure = error);
    }
  }

  private load(device: string): Promise<Aligner> {
    const { model, revision, fast, language, precision, threads, window, context, blank } =
      this.settings;
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- emissions need no model
    const { loadAligner } = require('../audio') as typeof import('../audio');
    this.status.progress('Loading the model');
    return loadAligner({
      ...{ model, revision, fast, language, precision, threads, blank },
      device: device as Device,
      windowSeconds: window,
      contextSeconds: context,
      onProgress: ({ file, bytes, totalBytes }) => {
        const size = `${Math.round(totalBytes / 1e6)} MB`;
        this.status.progress(`Downloading ${file}`, bytes / totalBytes, size);
      },
    });
  }
}

function decoder(): typeof import('../decode') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most runs have a transcript
  return require('../decode') as typeof import('../decode');
}
