import { refusal } from '../core/errors';
import type { Place } from '../transcript/segments/place';
import { countBefore } from '../transcript/segments/spans';
import { wordsByRange } from '../transcript/segments/text';
import type { TimeRange, Transcript, Word } from '../transcript/types';
import { type Cue, type CueLimits, holdBriefCues, toCueWords } from './cues';
import { plainText, type SourceCue, type Subtitles } from './parse-subtitles';
import { keepRolling } from './rolling';
import { speakerOf } from './segments';
import { isTimed, timestamp, toMilliseconds } from './times';
import { splitAtSpaces, splitBefore } from './transcript';

const INLINE_TIMESTAMP = /<(?:\d+:)?\d\d:\d\d\.\d{3}>/;
/** An unspoken cue is shown for at least this long, even if its neighbour has to give way. */
const UNSPOKEN_CUE_SECONDS = 0.3;
/** Subtitlers bring a cue on a little early, and leave it on to be read. */
const RIGHT_WITHIN_SECONDS = { early: 0.35, linger: 1.5, error: 0.15 };

function wasRight(old: TimeRange, found: Place): boolean {
  const { early, linger, error } = RIGHT_WITHIN_SECONDS;
  const [lead, lag] = [found.start - old.start, old.end - found.end];
  // An end that no word confirms has moved with the starts, by the subtitler's usual lead.
  const leastLag = found.end === found.core?.end ? -error : -early;
  return old.end > old.start && lead >= -error && lead <= early && lag >= leastLag && lag <= linger;
}

/** A cue that was right keeps its times, as far as a neighbour that has moved leaves room. */
function keepRightTimes(old: readonly TimeRange[], found: readonly Place[]): TimeRange[] {
  const moved = found.map((span, at) => (wasRight(old[at], span) ? undefined : span));
  return found.map(({ start, end }, at) => {
    if (moved[at]) return { start, end };
    return {
      start: Math.max(old[at].start, Math.min(moved[at - 1]?.end ?? 0, start)),
      end: Math.min(old[at].end, Math.max(moved[at + 1]?.start ?? Infinity, end)),
    };
  });
}

function wordsByCue(transcript: Transcript, { cues }: Subtitles): Word[][] {
  return wordsByRange(transcript.words.flatMap(splitAtSpaces), cues);
}

/** One cue for each of the file's, with the file's line breaks and the transcript's times. */
export function retimeCues(transcript: Transcript, subtitles: Subtitles, limits: CueLimits): Cue[] {
  if (transcript.text !== subtitles?.text) {
    throw refusal(
      'ERR_INVALID_ARGUMENT',
      'retime',
      'expected the parseSubtitles result whose text was aligned',
    );
  }
  const words = wordsByCue(transcript, subtitles);
  const worded = subtitles.cues.flatMap((_, at) =>
    words[at].length > 0 || !subtitles.isRolling ? at : [],
  );
  const old = worded.map((at) => subtitles.cues[at]);
  const { placeSegments } =
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- most runs retime nothing
    require('../transcript/segments/place') as typeof import('../transcript/segments/place');
  const places = placeSegments(
    old,
    worded.map((at) => words[at]),
    transcript.extraSpeech,
    UNSPOKEN_CUE_SECONDS,
  );
  const startsLine = (word: Word, previous: Word): boolean =>
    transcript.text.slice(previous.charEnd, word.charStart).includes('\n');
  const cues = words.map((own, at): Cue => ({
    start: 0,
    end: 0,
    lines: splitBefore(own, startsLine).map(toCueWords),
    ...speakerOf(subtitles.segments[at]),
  }));
  keepRightTimes(old, places).forEach((span, at) => Object.assign(cues[worded[at]], span));
  if (!subtitles.isRolling) return holdBriefCues(cues, limits);
  keepRolling(
    subtitles.cues,
    cues,
    words.map(({ length }) => length > 0),
  );
  return cues;
}

/** When the text at `offset` is said: a word's start, or for a tag inside a word, a letter's. */
function timeAt(words: readonly Word[], offset: number): number | undefined {
  const word = words[countBefore(words, ({ charEnd }) => charEnd <= offset)];
  if (!word || word.charStart >= offset) return word?.start ?? undefined;
  return word.characters.find((one) => one.charStart >= offset && isTimed(one))?.start ?? undefined;
}

/** Moves a WebVTT cue's own word times. Those of unheard words are spread between the others. */
function retimePayload(source: SourceCue, words: readonly Word[], cue: Cue): string {
  const [first, ...parts] = source.payload.slice(source.carried).split(INLINE_TIMESTAMP);
  const [start, end] = [toMilliseconds(cue.start), toMilliseconds(cue.end)];
  let offset = source.charStart + plainText(first, 'vtt').length;
  const heard = parts.map((part) => {
    const seconds = timeAt(words, offset);
    offset += plainText(part, 'vtt').length;
    return seconds === undefined || seconds >= cue.end ? undefined : toMilliseconds(seconds);
  });
  // WebVTT wants each time strictly after the one before, and strictly inside the cue.
  let [latest, next] = [start, 0];
  const tagged = parts.map((part, at) => {
    while (next < parts.length && (next < at || heard[next] === undefined)) next++;
    const spread = latest + ((heard[next] ?? end) - latest) / (next - at + 1);
    latest = Math.max(Math.round(spread), latest + 1);
    return latest < end ? `<${timestamp(latest / 1000, '.')}>${part}` : part;
  });
  const carried = source.payload.slice(0, source.carried).split(INLINE_TIMESTAMP).join('');
  return carried + first + tagged.join('');
}

/** The file again with new times, and with its markup, names, settings and notes as they were. */
export function rewriteTimes(transcript: Transcript, subtitles: Subtitles, cues: Cue[]): string {
  const isVtt = subtitles.format === 'vtt';
  const mark = isVtt ? '.' : ',';
  const words = wordsByCue(transcript, subtitles);
  const blocks = subtitles.cues.map((source, at) => {
    const cue = cues[at];
    const times = `${timestamp(cue.start, mark)} --> ${timestamp(cue.end, mark)}`;
    const payload = isVtt ? retimePayload(source, words[at], cue) : source.payload;
    const lines = [`${times} ${source.settings}`.trimEnd(), payload].filter(Boolean);
    return `${isVtt ? source.before : `${at + 1}\n`}${lines.join('\n')}\n\n`;
  });
  return blocks.join('') + (subtitles.after && `${subtitles.after}\n`);
}
