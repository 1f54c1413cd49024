// What the writers need to know of a transcript's segments.
import type { AlignedSegment, Segment } from '../transcript/segment-types';
import { countLetters, matchOf, wordingOf } from '../transcript/segments/match';
import { countBefore, isTimed, lengthOf, overlap } from '../transcript/segments/spans';
import { joinSegments } from '../transcript/segments/text';
import type { TimeRange, Transcript, Word } from '../transcript/types';
import { singleLine } from './escape';
import { displayWidth } from './line-breaks';

/** A paraphrase or a translation has about as many letters as its speech: within this factor. */
const LENGTH_FACTOR = 2.5;
/** Prose has a full stop in at least this share of its segments. Lyrics have fewer. */
const PROSE_SHARE = 0.25;

/** Gives a function that finds the segment at an offset in the transcript's text. */
export function segmentFinder({ segments = [] }: Transcript) {
  const { ranges } = joinSegments(segments);
  return (offset: number): AlignedSegment | undefined =>
    segments[countBefore(ranges, ({ charEnd }) => charEnd <= offset)];
}

/** The `speaker` field as a name, or nothing, to be spread into a cue or a clip. */
export function speakerOf(segment: Segment | undefined): { speaker?: string } {
  const given = segment?.speaker;
  const speaker =
    typeof given === 'string' || typeof given === 'number' ? singleLine(`${given}`) : '';
  return speaker ? { speaker } : {};
}

/** Where a segment of prose carries on a sentence. Whisper cuts anywhere, so these begin no line. */
export function findRunOns({ segments = [], words }: Transcript): number[] {
  const punctuated = segments.filter(({ text }) => /\p{Sentence_Terminal}/u.test(text));
  if (punctuated.length < PROSE_SHARE * segments.length) return [];
  return segments.flatMap(({ wordStart, wordEnd }) =>
    wordStart < wordEnd && !/^\P{L}*\p{Lu}/u.test(words[wordStart].text)
      ? words[wordStart].charStart
      : [],
  );
}

/** How many letters the model heard in a stretch of time that no word has taken. */
function extraLettersIn(span: TimeRange, { extraSpeech }: Transcript): number {
  const from = countBefore(extraSpeech, ({ end }) => end <= span.start);
  const to = countBefore(extraSpeech, ({ start }) => start < span.end);
  let letters = 0;
  for (const speech of extraSpeech.slice(from, to)) {
    const share = Math.max(overlap(speech, span), 0) / lengthOf(speech) || 0;
    letters += share * displayWidth(speech.heard.replaceAll(' ', ''));
  }
  return letters;
}

/** Gives each run of untimed words the time between its neighbours, shared by length. */
function spread(words: readonly Word[], span: TimeRange): Word[] {
  const spreadOut: Word[] = [];
  let [now, run]: [number, Word[]] = [span.start, []];
  const endRun = (end: number): void => {
    const pace = Math.max(end - now, 0) / run.reduce((sum, { text }) => sum + text.length, 0);
    for (const word of run)
      spreadOut.push({ ...word, start: now, end: (now += pace * word.text.length) });
    run = [];
  };
  for (const word of words) {
    if (isTimed(word)) {
      endRun(word.start);
      spreadOut.push(word);
      now = word.end;
    } else run.push(word);
  }
  endRun(span.end);
  return spreadOut;
}

/**
 * The transcript with only the words that subtitles may show. Whisper hears better than a CTC model,
 * and may translate, so an unconfirmed segment is shown whole if it lies over speech of its length.
 * What Whisper invents lies over silence or music, or repeats a neighbour, and is left out.
 */
export function withShownSegments(transcript: Transcript): Transcript {
  const { segments, words } = transcript;
  if (!segments) return transcript;
  const own = segments.map(({ wordStart, wordEnd }) => words.slice(wordStart, wordEnd));
  const isTwin = (at: number, other: number): boolean =>
    other in own && wordingOf(matchOf(own[at])) === wordingOf(matchOf(own[other]));
  const shown = segments.flatMap(({ start, end, confirmed }, at) => {
    if (!confirmed && typeof start === 'number' && typeof end === 'number') {
      const written = displayWidth(wordingOf(matchOf(own[at])));
      const heard =
        extraLettersIn({ start, end }, transcript) + countLetters(own[at].filter(isTimed));
      const fits = heard > written / LENGTH_FACTOR && heard < written * LENGTH_FACTOR;
      if (fits && !isTwin(at, at - 1) && !isTwin(at, at + 1))
        return spread(own[at], { start, end });
    }
    return own[at].some(isTimed) ? own[at] : [];
  });
  return { ...transcript, words: shown };
}
