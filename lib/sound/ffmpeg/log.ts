/** What ffmpeg's log tells of a file. It needs `-loglevel level+info`. */
export class Log {
  totalSeconds: number | undefined;
  /** The container, such as `mpegts`. */
  format = '';
  /** The reading of the file's clock at which a player shows 0:00. */
  startSeconds: number | undefined;
  /** Whether all of the above, and the tracks, are known. */
  hasHeader = false;
  /** Whether it ran at all, and was not stopped by a missing library, say. */
  hasStarted = false;
  firstError: string | undefined;
  /** By stream number, since a track is listed under each programme that has it. */
  private readonly isDefault = new Map<number, boolean>();

  /** For each sound track, whether the file marks it as the one to play. */
  get tracks(): boolean[] {
    return [...this.isDefault].sort(([a], [b]) => a - b).map(([, isDefault]) => isDefault);
  }

  /** Whether ffmpeg stopped because the track that it was asked for is not there. */
  get lacksTrack(): boolean {
    return this.firstError?.includes('matches no streams') ?? false;
  }

  read(line: string): void {
    const [, level, text] = /\[(fatal|error|warning|info)\] (.*)/.exec(line) ?? [];
    if (!level) return;
    this.hasStarted = true;
    if (level === 'error' || level === 'fatal')
      this.firstError ??= text.replace(/file:.*: /, '').trim();
    if (this.hasHeader) return;
    const duration = /^ {2}Duration: (\d+):(\d+):([\d.]+)/.exec(text);
    const track = /^ {2,4}Stream #0:(\d+)\S*: Audio: /.exec(text);
    const start = /^ {2}Duration: .*, start: (-?[\d.]+)/.exec(text);
    this.format ||= /^Input #0, (\w+)/.exec(text)?.[1] ?? '';
    if (duration)
      this.totalSeconds = duration.slice(1).reduce((sum, part) => 60 * sum + Number(part), 0);
    if (track) this.isDefault.set(Number(track[1]), text.includes(' (default)'));
    if (start) this.startSeconds = Number(start[1]);
    this.hasHeader = text.startsWith('Output #0');
  }
}
