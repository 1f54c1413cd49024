import type { Clock } from './clock';

/** Times that are off by less than this are only rounded or jittery. */
const TOLERANCE_SECONDS = 0.02;
/** A clock that goes back, or stands still, for longer than this has been restarted. */
const RESTART_SECONDS = 0.5;
/** Matroska holds no negative times, and a clock that is about to wrap round gives some. */
const CLOCK_SHIFT_SECONDS = 100_000;

/** As in ffmpeg, a longer jump is a splice, in a file that may have one. */
const SPLICE_SECONDS = 10;

/**
 * An ffmpeg filter that lets the clock run on where it restarts, as it does in joined files.
 * Variable 0 is the sum of the jumps so far, and variable 1 the time at which the next frame is due.
 */
export const CONTINUE_CLOCK =
  `asetpts='st(0,if(lt(PTS,PREV_INPTS-${RESTART_SECONDS}/TB),ld(1)-PTS,ld(0)));` +
  `st(1,PTS+ld(0)+NB_SAMPLES/SR/TB);PTS+ld(0)+${CLOCK_SHIFT_SECONDS}/TB'`;

/**
 * Keeps samples at the times that a player shows. ffmpeg's own filter for this starts again from
 * zero whenever the format of the sound changes, and holds all of a long gap in memory.
 */
export class Timeline {
  /** In samples, as are the other times. */
  private position = 0;
  /** The reading of the clock at position 0. */
  private origin: number | undefined;
  private lastTime: number | undefined;
  private lastTickAt = 0;

  constructor(
    private readonly sampleRate: number,
    private readonly clock: Clock,
  ) {
    const { startSeconds } = clock;
    if (startSeconds !== undefined)
      this.origin = Math.round((startSeconds + CLOCK_SHIFT_SECONDS) * sampleRate);
  }

  /** How many samples of silence belong before a packet. If negative, how many of its own to drop. */
  place(seconds: number, length: number): number {
    const { sampleRate, clock, position, lastTime } = this;
    const time = Math.round(seconds * sampleRate);
    const lead = time - (this.origin ??= time) - position;
    if (time !== lastTime) this.lastTickAt = position;
    // Where the clock restarts along with the filters, ffmpeg repeats the last time that it wrote.
    const hasStopped = position - this.lastTickAt > RESTART_SECONDS * sampleRate;
    // A late start is no splice. Sound from well before the stated start shows that to be wrong.
    const hasJumped =
      lastTime === undefined
        ? lead < -RESTART_SECONDS * sampleRate
        : clock.mayBeSpliced && lead > SPLICE_SECONDS * sampleRate;
    const hasDrifted = clock.isMadeUp && lead <= TOLERANCE_SECONDS * sampleRate;
    let correction = 0;
    if (hasStopped || hasJumped || hasDrifted) this.origin += lead;
    else if (time !== lastTime && Math.abs(lead) > TOLERANCE_SECONDS * sampleRate)
      correction = Math.max(lead, -length);
    this.lastTime = time;
    this.position += correction + length;
    return correction;
  }
}
