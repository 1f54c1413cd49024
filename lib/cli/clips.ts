import { createReadStream, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { ClipFolder, LEFT_OUT, MANIFEST } from '../audio/clip-folder';
import { addClips, sourceOf, type WriteClipsOptions } from '../audio/clips';
import { CtcAlignError } from '../core/errors';
import { readClipLimits } from '../formats/clips';
import { clock } from '../formats/times';
import { withRereadable } from '../sound/streams';
import type { Transcript } from '../transcript/types';
import type { Settings } from './arguments';
import { usageFailure } from './failure';
import type { Inputs } from './files';
import { isEmissionsPath } from './inputs';
import { plural } from './status';

export interface ClipRun {
  inputs: Inputs;
  /** Whether any recording may have no transcript. */
  decodes: boolean;
  /** The folder that is searched for recordings, if any. */
  corpusFolder?: string | undefined;
}

function readLength(range = '2-15'): WriteClipsOptions {
  const [, least, most] = /^(?:([\d.]+)\s*[-–]\s*)?([\d.]+)$/.exec(range.trim()) ?? [];
  try {
    return readClipLimits({
      minSeconds: least ? Number(least) : undefined,
      maxSeconds: Number(most),
    });
  } catch (error) {
    if (!(error instanceof CtcAlignError)) throw error;
    throw usageFailure(`--clip-seconds: expected a range such as 2-15, up to 600, got '${range}'`);
  }
}

/** Follows the links in a path, as far as it exists. */
function realPathOf(path: string): string {
  if (existsSync(path) || dirname(path) === path) return realpathSync(path);
  return join(realPathOf(dirname(path)), basename(path));
}

function isInside(path: string, folder: string): boolean {
  return join(realPathOf(path), sep).startsWith(join(realPathOf(folder), sep));
}

/** What `--clips` writes, for one recording or for many. */
export class ClipOutput {
  readonly folder: ClipFolder;
  private readonly options: WriteClipsOptions;
  private readonly reasons = new Map<string, number>();
  private count = 0;
  private seconds = 0;

  /** Fails now on whatever would stop the writing, since aligning may take minutes. */
  constructor(settings: Settings, { inputs, decodes, corpusFolder }: ClipRun) {
    const { clips: path, clipSeconds, channel, track } = settings;
    if (!path) throw usageFailure('expected --clips with a folder for the clips');
    if (decodes) throw usageFailure('--clips needs a transcript to check the speech against');
    if (corpusFolder !== undefined && isInside(path, corpusFolder)) {
      throw usageFailure(
        `--clips: ${path} is inside ${corpusFolder}, where clips would be taken for recordings`,
      );
    }
    this.options = { ...readLength(clipSeconds), channel, track };
    for (const name of [MANIFEST, LEFT_OUT]) inputs.prepareOutput(join(path, name));
    this.folder = new ClipFolder(path);
  }

  /** Whether the folder holds what came of a recording. */
  has(input: string): boolean {
    return this.folder.has(sourceOf(input, this.folder, this.options));
  }

  /** Calls `align` with a path of the recording, which can then be read again for its clips. */
  async cut(input: string, align: (path: string) => Promise<Transcript>): Promise<Transcript> {
    if (isEmissionsPath(input)) throw usageFailure('--clips needs the audio, not .npy input');
    const isFile = input !== '-' && statSync(input).isFile();
    const given = isFile ? input : input === '-' ? process.stdin : createReadStream(input);
    return withRereadable(given, undefined, async (audio) => {
      const transcript = await align(audio as string);
      const recording = { audio, file: isFile ? input : undefined };
      const { clips, leftOut } = await addClips(this.folder, recording, transcript, this.options);
      this.count += clips.length;
      for (const { duration } of clips) this.seconds += duration;
      for (const { faults } of leftOut) {
        this.reasons.set(faults[0].reason, (this.reasons.get(faults[0].reason) ?? 0) + 1);
      }
      return transcript;
    });
  }

  /** What this run wrote and left out. */
  summary(): string {
    const written = `wrote ${plural(this.count, 'clip')} (${clock(this.seconds)}) to ${this.folder.path}`;
    if (this.reasons.size === 0) return written;
    const reasons = [...this.reasons].map(([reason, count]) => `${reason} ${count}`).join(', ');
    return `${written}. Pieces left out: ${reasons}. See ${join(this.folder.path, LEFT_OUT)}`;
  }
}
