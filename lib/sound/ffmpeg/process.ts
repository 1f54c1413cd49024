import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { countCores } from '../../core/cores';
import { CtcAlignError } from '../../core/errors';
import { onAbort } from '../../core/native';
import { isMachineFault, systemError } from '../../core/machine-faults';
import { invalidAudio } from '../errors';
import { Log } from './log';
import { Slots } from './slots';

type Child = ChildProcessByStdio<null, Readable, Readable>;

/** Those of long recordings live as long as their calls, and mostly wait for the model. */
const running = new Slots(32);
/** Starting one blocks the event loop, and most of a short file's cost lies in that start. */
const starting = new Slots(Math.min(countCores(), 4));
/** One that takes longer is stuck on something else, and should not hold up the others. */
const MAX_START_MS = 1000;

/** Formats that hold their own sound. A playlist would let an upload name other files to read. */
const CONTAINERS =
  'aac,ac3,aiff,amr,amrnb,amrwb,ape,asf,au,avi,caf,dsf,dss,dts,dtshd,dv,eac3,flac,flv,g722,' +
  'g729,gsm,iff,ircam,loas,matroska,mlp,mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,' +
  'qcp,rm,shn,sox,tak,truehd,tta,voc,w64,wav,wtv,wv,xwma';

/** The arguments that take one sound track from `url`, and nothing else from anywhere. */
export function readTrack(url: string, track: number): string[] {
  return [
    ['-protocol_whitelist', 'file,subfile', '-format_whitelist', CONTAINERS, '-i', url],
    ['-map', `0:a:${track}`, '-map_metadata', '-1', '-map_chapters', '-1'],
  ].flat();
}

/** A running ffmpeg that has read its input's header, or has failed to. */
export class Ffmpeg {
  readonly log = new Log();
  private readonly exited: Promise<unknown>;
  private readonly logEnded: Promise<unknown>;
  private readonly headerRead: Promise<unknown>;

  static async start(
    args: string[],
    name: string,
    signal: AbortSignal | undefined,
  ): Promise<Ffmpeg> {
    const endRun = await running.take(signal);
    let endStart: (() => void) | undefined;
    let timer: NodeJS.Timeout | undefined;
    try {
      endStart = await starting.take(signal);
      timer = setTimeout(endStart, MAX_START_MS);
      const ffmpeg = new Ffmpeg(await launch(args, name), name, signal);
      void ffmpeg.exited.then(endRun);
      await ffmpeg.headerRead;
      return ffmpeg;
    } catch (error) {
      endRun();
      throw error;
    } finally {
      clearTimeout(timer);
      endStart?.();
    }
  }

  private constructor(
    private readonly child: Child,
    private readonly name: string,
    signal: AbortSignal | undefined,
  ) {
    // Node discards the output of a process that exits while nothing listens to it.
    child.stdout.on('readable', () => undefined);
    this.exited = new Promise((resolve) => child.on('exit', resolve));
    this.logEnded = new Promise((resolve) => child.stderr.on('close', resolve));
    this.headerRead = new Promise((resolve) => {
      void this.logEnded.then(resolve);
      createInterface(child.stderr).on('line', (line) => {
        this.log.read(line);
        if (this.log.hasHeader) resolve(undefined);
      });
    });
    if (signal?.aborted) void this.stop();
    else if (signal)
      child.on(
        'close',
        onAbort(signal, () => void this.stop()),
      );
  }

  /** What it writes. Throws at the end if it failed. */
  async *output(): AsyncGenerator<Buffer, void> {
    yield* this.child.stdout as AsyncIterable<Buffer>;
    await Promise.all([this.exited, this.logEnded]);
    if (this.child.exitCode !== 0) throw this.explainFailure();
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    // A script that wraps ffmpeg may leave it running with the pipes open.
    this.child.stdout.destroy();
    this.child.stderr.destroy();
    await this.exited;
  }

  private explainFailure(): CtcAlignError {
    const { hasStarted, firstError = 'it crashed' } = this.log;
    const { exitCode, signalCode } = this.child;
    const fault = (problem: string) => new CtcAlignError('ERR_SYSTEM', `ffmpeg ${problem}`);
    // On SIGINT and SIGTERM, it ends itself with this code.
    if (signalCode === 'SIGKILL' || exitCode === 255)
      return fault('was stopped from outside, perhaps for lack of memory');
    if (!hasStarted) return fault(`could not run (${signalCode ?? `exit code ${exitCode}`})`);
    if (/Too many open files|Resource temporarily unavailable/.test(firstError))
      return fault(`failed: ${firstError}`);
    if (firstError.includes('not on whitelist')) {
      return invalidAudio(
        this.name,
        'it is not an audio or video file (playlists are not followed)',
      );
    }
    return invalidAudio(
      this.name,
      `it is not an audio file, or is damaged (ffmpeg: ${firstError})`,
    );
  }
}

async function launch(args: string[], name: string): Promise<Child> {
  const program = process.env.FFMPEG_PATH || 'ffmpeg';
  try {
    const child = spawn(
      program,
      ['-nostdin', '-hide_banner', '-nostats', '-loglevel', 'level+info', ...args],
      {
        stdio: ['ignore', 'pipe', 'pipe'],
        env: { ...process.env, AV_LOG_FORCE_NOCOLOR: '1' },
        windowsHide: true,
      },
    );
    await once(child, 'spawn');
    return child;
  } catch (cause) {
    if (isMachineFault(cause)) throw systemError('could not start ffmpeg', cause);
    throw new CtcAlignError(
      'ERR_MISSING_DEPENDENCY',
      `${name} is not a WAV or MP3 file. Other formats need ffmpeg, and "${program}" could not be ` +
        'started: install it (apt install ffmpeg, brew install ffmpeg) or set FFMPEG_PATH.',
      { cause },
    );
  }
}
