import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { types } from 'node:util';
import { mismatch } from '../core/errors';
import { onAbort } from '../core/native';
import { checkFinite } from './errors';
import { Mixer } from './mix';
import { resample } from './resample';
import { SampleBuffer } from './sample-buffer';
import type { Sound } from './types';

/** Pieces of mono sound as they are recorded, of any lengths. The scale of floats is -1 to 1. */
export type LiveSound = AsyncIterable<Float32Array | Int16Array>;

/** With this much sound unread, the source is asked for no more until some is taken. */
const BACKLOG_SECONDS = 8;
/** Samples between turns of the event loop, where a source never waits. */
const SAMPLES_AT_A_TIME = 1 << 15;
/** In samples. Even an empty piece is some work, so a stream of them cannot hold the event loop. */
const WORK_PER_PIECE = 16;

/** Reads live sound while its user is busy, so that the user can take all that has come at once. */
export class Intake {
  readonly buffer = new SampleBuffer();
  /** Whether the source has given its last sample. */
  hasEnded = false;
  private readonly source: AsyncIterable<unknown>;
  private readonly iterator: AsyncIterator<unknown>;
  private readonly stopListening: (() => void) | undefined;
  private taken = 0;
  private isClosed = false;
  private failure: { reason: unknown } | undefined;
  /** The reader and the user never wait at the same time, so one slot serves both. */
  private wake: (() => void) | undefined;

  constructor(
    source: LiveSound,
    private readonly sourceRate: number,
    private readonly sampleRate: number,
    private readonly signal: AbortSignal | undefined,
  ) {
    // Unlike its iterator, a Node stream can be ended while a read is waiting.
    this.source =
      source instanceof ReadableStream
        ? Readable.fromWeb(source as never, { objectMode: true, highWaterMark: 1 })
        : source;
    this.iterator = this.source[Symbol.asyncIterator]();
    this.stopListening = signal && onAbort(signal, () => this.close());
    if (signal?.aborted) this.close();
    else void this.pump();
  }

  /** Waits for so many new samples, or for the end, and returns how far `buffer` now goes. */
  async take(least: number): Promise<number> {
    while (!this.isClosed && this.buffer.end < this.taken + least) await this.change();
    // Lets in the pieces that have come together with the last one needed.
    await nextTurn();
    this.signal?.throwIfAborted();
    if (this.failure && this.buffer.end === this.taken) throw this.failure.reason;
    this.wake?.();
    return (this.taken = this.buffer.end);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.stopListening?.();
    this.wake?.();
    if (this.hasEnded) return;
    // Not awaited, since an iterator returns only once a pending read has ended.
    (async () => this.iterator.return?.())().catch(() => undefined);
    if (this.source instanceof Readable) this.source.destroy();
  }

  private change(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }

  private async pump(): Promise<void> {
    const { buffer, sampleRate } = this;
    try {
      for await (const { samples } of resample(this.read(), sampleRate)) {
        if (this.isClosed) return;
        buffer.append(samples);
        this.wake?.();
        while (!this.isClosed && buffer.end - this.taken >= BACKLOG_SECONDS * sampleRate)
          await this.change();
      }
      this.hasEnded = !this.isClosed;
    } catch (reason) {
      this.failure = { reason };
    } finally {
      this.close();
    }
  }

  private async *read(): AsyncGenerator<Sound> {
    const { sourceRate: sampleRate } = this;
    const mixer = new Mixer();
    let [count, work] = [0, 0];
    while (!this.isClosed) {
      const next = await this.iterator.next();
      if (next.done) return;
      const piece = next.value;
      if (!types.isFloat32Array(piece) && !types.isInt16Array(piece)) {
        const expected = 'pieces that are each a Float32Array or an Int16Array of samples';
        throw mismatch('ERR_INVALID_AUDIO', 'sound', expected, piece);
      }
      // A copy, as the source may fill the same array again.
      const samples = mixer.mix([piece], sampleRate);
      checkFinite('sound', samples, sampleRate, count / sampleRate);
      count += samples.length;
      for (let start = 0; start === 0 || start < samples.length; start += SAMPLES_AT_A_TIME) {
        const part = samples.subarray(start, start + SAMPLES_AT_A_TIME);
        yield { samples: part, sampleRate, totalSeconds: undefined };
        work += part.length + WORK_PER_PIECE;
        if (work >= SAMPLES_AT_A_TIME) work = await nextTurn(0);
      }
    }
  }
}
