// Chooses the clips of a speech data set: runs of phrases that were said as they are written.
import { mismatch, refusal } from '../core/errors';
import { readNumber } from '../core/options';
import { wordMender } from '../text/hyphenation';
import { roundSeconds } from '../transcript/characters';
import { channelOf } from '../transcript/segments/channels';
import type { TimeRange, Transcript, Word } from '../transcript/types';
import { type ClipFault, findPhrases, type Phrase, SHORTEST_PAUSE } from './clip-phrases';
import { byChannel, checkArguments, durationOf } from './transcript';

/** How long a clip may be, with its margins. */
export interface ClipOptions {
  /** Default 2, or half of `maxSeconds` if that is less. */
  minSeconds?: number | undefined;
  /** Default 15, and at most 600. */
  maxSeconds?: number | undefined;
}

/** A stretch of the recording that was said as it is written. Its times include the margins. */
export interface Clip extends TimeRange {
  /** As it is written, on one line. */
  text: string;
  /** The words that were said, such as `forty two` for `42,`. */
  spoken: string;
  /** Present if its segments name one. */
  speaker?: string;
  /** Present if the transcript's segments name their channels. */
  channel?: number;
}

/** Speech or text that is in no clip. Text that nobody says has no times. */
export interface LeftOut {
  start: number | null;
  end: number | null;
  text: string;
  faults: ClipFault[];
  channel?: number;
}

export interface ClipChoice {
  clips: Clip[];
  leftOut: LeftOut[];
}

/** What is said on one channel, and the field that names the channel, if segments do. */
interface ChannelPart {
  transcript: Transcript;
  label: Pick<Clip, 'channel'>;
}

type Limits = Record<keyof ClipOptions, number>;

/** A clip is held in memory while it is written. */
const LONGEST_CLIP = 600;
/** Kept on each side of the speech, but never more than half of the pause there. */
const MARGIN = 0.2;
/** A longer pause is never inside a clip: it may hold music, or speech that the model missed. */
const LONGEST_PAUSE = 2;
/** Makes keeping speech count for far more than where it is cut. */
const WORTH_OF_A_SECOND = 100;

export function readClipLimits({ minSeconds, maxSeconds = 15 }: ClipOptions): Limits {
  readNumber('maxSeconds', maxSeconds, 0, LONGEST_CLIP);
  if (maxSeconds === 0) throw mismatch('ERR_INVALID_ARGUMENT', 'maxSeconds', 'more than 0', 0);
  minSeconds ??= Math.min(2, maxSeconds / 2);
  return { minSeconds: readNumber('minSeconds', minSeconds, 0, maxSeconds), maxSeconds };
}

/** Each phrase with its margins. */
function withMargins(phrases: readonly Phrase[], duration: number): TimeRange[] {
  return phrases.map(({ start, end }, at) => {
    const earliest = at === 0 ? 0 : (phrases[at - 1].end + start) / 2;
    const latest = at === phrases.length - 1 ? duration : (end + phrases[at + 1].start) / 2;
    return {
      start: roundSeconds(Math.max(start - MARGIN, earliest)),
      end: roundSeconds(Math.min(end + MARGIN, latest)),
    };
  });
}

/** A cut is welcome after a sentence. Inside one, it is best at punctuation and in a long pause. */
function worthOfCut({ words, end, endsSentence }: Phrase, next: Phrase | undefined): number {
  if (endsSentence || !next) return 1;
  const isPunctuated = /\p{P}$/u.test(words.at(-1)?.text ?? '');
  return (isPunctuated ? -2 : -4) - SHORTEST_PAUSE / (next.start - end);
}

/**
 * Groups the phrases into clips that keep the most speech, with the best cuts. Gives the first and
 * the last phrase of each clip.
 */
function group(phrases: readonly Phrase[], spans: readonly TimeRange[], limits: Limits) {
  // For the first n phrases: the best worth, and where their last clip begins if it ends with them.
  const worth = new Float64Array(phrases.length + 1);
  const firsts = new Int32Array(phrases.length + 1).fill(-1);
  phrases.forEach((phrase, last) => {
    worth[last + 1] = worth[last];
    let gain = worthOfCut(phrase, phrases[last + 1]);
    for (let first = last; first >= 0; first--) {
      const { start, end, faults, precedesOmission, turn } = phrases[first];
      const seconds = roundSeconds(spans[last].end - spans[first].start);
      if (faults.length > 0 || turn !== phrase.turn || seconds > limits.maxSeconds) break;
      if (first < last && (precedesOmission || phrases[first + 1].start - end > LONGEST_PAUSE))
        break;
      gain += WORTH_OF_A_SECOND * (end - start);
      if (seconds < limits.minSeconds || worth[first] + gain <= worth[last + 1]) continue;
      worth[last + 1] = worth[first] + gain;
      firsts[last + 1] = first;
    }
  });
  const groups: [first: number, last: number][] = [];
  for (let count = phrases.length; count > 0;) {
    if (firsts[count] >= 0) groups.push([firsts[count], count - 1]);
    count = firsts[count] >= 0 ? firsts[count] : count - 1;
  }
  return groups.reverse();
}

/** Puts a space between words, except where they touch in the source and `isJoined` agrees. */
function join(
  words: readonly Word[],
  formOf: (word: Word) => string,
  isJoined: (before: Word, after: Word) => boolean = () => true,
): string {
  const parts = words.map((word, at) => {
    const touches = words[at - 1]?.charEnd === word.charStart && isJoined(words[at - 1], word);
    return (touches ? '' : ' ') + formOf(word);
  });
  return parts.join('').replace(/\s+/g, ' ').trim();
}

/** Only a script without spaces has two words with neither a space nor punctuation between them. */
function spokenText(words: readonly Word[]): string {
  const isJoined = (before: Word, after: Word) =>
    !/\p{P}$/u.test(before.text) && !/^\p{P}/u.test(after.text);
  return join(words, ({ spoken }) => spoken ?? '', isJoined);
}

/** The clips of one channel. `loudness` tells a pause from a sound that the word times leave out. */
export function chooseInChannel(
  { transcript, label }: ChannelPart,
  limits: Limits,
  loudness?: Float32Array,
): ClipChoice {
  const duration = durationOf(transcript);
  const mend = wordMender(transcript.text);
  const writtenText = (words: readonly Word[]) => join(words, ({ text }) => mend(text));
  const { phrases, omissions } = findPhrases(transcript, loudness);
  const spans = withMargins(phrases, duration);

  const kept = new Set<Phrase>();
  const clips = group(phrases, spans, limits).map(([first, last]): Clip => {
    const own = phrases.slice(first, last + 1);
    for (const phrase of own) kept.add(phrase);
    const words = own.flatMap((phrase) => phrase.words);
    const [{ start }, { end }] = [spans[first], spans[last]];
    return {
      start,
      end,
      text: writtenText(words),
      spoken: spokenText(words),
      ...own[0].turn,
      ...label,
    };
  });
  const leftOut = phrases.flatMap((phrase, at): LeftOut[] => {
    if (kept.has(phrase)) return [];
    const { start, end } = spans[at];
    const reason = end - start > limits.maxSeconds ? 'too long' : 'too short';
    const faults: ClipFault[] = phrase.faults.length > 0 ? phrase.faults : [{ reason }];
    return [{ start, end, text: writtenText(phrase.words), faults, ...label }];
  });
  for (const words of omissions) {
    leftOut.push({
      start: null,
      end: null,
      text: writtenText(words),
      faults: [{ reason: 'unspoken' }],
      ...label,
    });
  }
  return { clips, leftOut };
}

/** Checks a transcript, and parts it by channel. */
export function channelParts(transcript: Transcript, options: ClipOptions): ChannelPart[] {
  checkArguments(transcript, options);
  if (transcript.words.some(({ spoken }) => spoken === undefined)) {
    const problem = 'its words do not tell what was spoken. Align the recording again';
    throw refusal('ERR_INVALID_ARGUMENT', 'transcript', problem);
  }
  const namesChannels = transcript.segments?.some((one) => channelOf(one) !== undefined);
  return byChannel(transcript).map(([channel, part]) => ({
    transcript: part,
    label: namesChannels && channel >= 0 ? { channel } : {},
  }));
}

/** Chooses clips for training by the word times alone, and says why the rest is left out. */
export function chooseClips(transcript: Transcript, options: ClipOptions = {}): ClipChoice {
  const choices = channelParts(transcript, options).map((part) =>
    chooseInChannel(part, readClipLimits(options)),
  );
  return {
    clips: choices.flatMap(({ clips }) => clips),
    leftOut: choices.flatMap(({ leftOut }) => leftOut),
  };
}
