import type { Transcript } from '../transcript/types';
import { type Cue, type CueOptions, type CueWord, joinWords, readCueLimits, toCues } from './cues';
import { escapeAss, escapeSrt, escapeVtt } from './escape';
import type { Subtitles } from './parse-subtitles';
import { retimeCues, rewriteTimes } from './retime';
import { clock, isTimed, timestamp, toCentiseconds, toMilliseconds } from './times';
import { checkArguments } from './transcript';

/** Options of `toSrt`, `toVtt`, `toAss` and `toLrc`. */
export interface SubtitleOptions extends CueOptions {
  /**
   * The file whose `text` was aligned. Its cues are kept and only their times change. Written in
   * its own format, it keeps its markup too.
   */
  retime?: Subtitles | undefined;
  /** Whether WebVTT, ASS and LRC time each word inside a cue. Default `true`. */
  wordTimes?: boolean | undefined;
}

const ASS_HEADER = `[Script Info]
ScriptType: v4.00+
PlayResX: 1920
PlayResY: 1080
WrapStyle: 0
ScaledBorderAndShadow: yes

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, MarginV, Encoding
Style: Default,Arial,64,&H00FFFFFF,&H00A0A0A0,&H00000000,&H80000000,0,0,0,0,100,100,0,0,1,3,0,2,60,60,60,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
`;

function cuesOf(transcript: Transcript, options: SubtitleOptions): Cue[] {
  if (!options?.retime) return toCues(transcript, options);
  checkArguments(transcript, options);
  return retimeCues(transcript, options.retime, readCueLimits(options));
}

function hasText(cue: Cue): boolean {
  return cue.lines.length > 0;
}

/** A line as one string. Escaping it whole catches markup that is split over several words. */
function lineText(line: readonly CueWord[]): string {
  return joinWords(line, ({ text }) => text);
}

/** SubRip subtitles. */
export function toSrt(transcript: Transcript, options: SubtitleOptions = {}): string {
  const cues = cuesOf(transcript, options);
  if (options.retime?.format === 'srt') return rewriteTimes(transcript, options.retime, cues);
  const blocks = cues.filter(hasText).map(({ start, end, lines }, at) => {
    const text = escapeSrt(lines.map(lineText).filter(Boolean).join('\n'));
    return `${at + 1}\n${timestamp(start, ',')} --> ${timestamp(end, ',')}\n${text}\n\n`;
  });
  return blocks.join('');
}

function vttText({ start, end, lines }: Cue, wordTimes: boolean): string {
  let latest = toMilliseconds(start);
  const write = (word: CueWord): string => {
    // WebVTT wants each time strictly after the one before, and strictly inside the cue.
    const at = toMilliseconds(word.start ?? 0);
    if (!wordTimes || at <= latest || at >= toMilliseconds(end)) return escapeVtt(word.text);
    latest = at;
    return `<${timestamp(at / 1000, '.')}>${escapeVtt(word.text)}`;
  };
  return lines
    .map((line) => joinWords(line, write))
    .filter(Boolean)
    .join('\n');
}

/** WebVTT subtitles, with a timestamp tag before each word but a cue's first. */
export function toVtt(transcript: Transcript, options: SubtitleOptions = {}): string {
  const cues = cuesOf(transcript, options);
  if (options.retime?.format === 'vtt') return rewriteTimes(transcript, options.retime, cues);
  const blocks = cues.filter(hasText).map((cue) => {
    const voice = cue.speaker ? `<v ${escapeVtt(cue.speaker)}>` : '';
    const text = voice + vttText(cue, options.wordTimes ?? true);
    return `${timestamp(cue.start, '.')} --> ${timestamp(cue.end, '.')}\n${text}\n\n`;
  });
  return `WEBVTT\n\n${blocks.join('')}`;
}

function assTime(seconds: number): string {
  const centiseconds = toCentiseconds(seconds);
  return `${clock(centiseconds / 100)}.${String(centiseconds % 100).padStart(2, '0')}`;
}

function assText({ start, lines }: Cue, wordTimes: boolean): string {
  // Karaoke tags hold durations. Taking them between rounded times keeps errors from adding up.
  let now = toCentiseconds(start);
  const lastUntil = (seconds: number): number => {
    const duration = Math.max(toCentiseconds(seconds) - now, 0);
    now += duration;
    return duration;
  };
  const write = (word: CueWord): string => {
    if (!wordTimes || !isTimed(word)) return escapeAss(word.text);
    const pause = lastUntil(word.start);
    return `${pause > 0 ? `{\\k${pause}}` : ''}{\\k${lastUntil(word.end)}}${escapeAss(word.text)}`;
  };
  return lines.map((line) => joinWords(line, write)).join('\\N');
}

/** Advanced SubStation Alpha subtitles, in which each word lights up as it is said. */
export function toAss(transcript: Transcript, options: SubtitleOptions = {}): string {
  const events = cuesOf(transcript, options)
    .filter(hasText)
    .map((cue) => {
      const text = assText(cue, options.wordTimes ?? true);
      // A comma would end the field.
      const name = cue.speaker?.replaceAll(',', ';') ?? '';
      return `Dialogue: 0,${assTime(cue.start)},${assTime(cue.end)},Default,${name},0,0,0,,${text}\n`;
    });
  return ASS_HEADER + events.join('');
}
