// A phrase is the speech between two pauses. Clips are cut only in pauses, so a phrase is kept or
// left out whole.
import { LOUDNESS_SECONDS } from '../emissions/loudness';
import { isTimed } from '../transcript/segments/spans';
import type { TimeRange, Transcript, Word } from '../transcript/types';
import { durationOf, isMissing } from './transcript';
import { sentencesWithTurns, type Turn } from './turns';

/** Why some speech or text is in no clip. docs/data-sets.md describes each reason. */
export interface ClipFault {
  reason:
    | 'differs'
    | 'unspoken'
    | 'estimated'
    | 'extra speech'
    | 'two speakers'
    | 'cut off'
    | 'too short'
    | 'too long';
  /** The word at fault, as it is written. */
  word?: string;
  /** What the model heard there. */
  heard?: string;
}

export interface Phrase extends TimeRange {
  /** Without the labels and asides that nobody says. */
  words: Word[];
  faults: ClipFault[];
  /** That of its words. Speech that is not in the text has none. */
  turn?: Turn;
  endsSentence: boolean;
  /** Whether text that nobody says was passed over after it. */
  precedesOmission: boolean;
}

/** A shorter silence may be the closure of a consonant, and leaves no room for a margin. */
export const SHORTEST_PAUSE = 0.15;
/** Above even odds, so that a clear change between like sounds, as from "in" to "on", counts. */
const LEAST_WORD_CONFIDENCE = 0.7;
/** A sentence reaches this only if it was said as written. */
const LEAST_SENTENCE_CONFIDENCE = 0.5;

/** In steps of the loudness: how far a word's sound may reach past its times, and what is around it. */
const [LONGEST_OVERHANG, SURROUNDINGS] = [50, 150];
/** Breath and echo lie at least this many decibels below the loudest speech near them. */
const QUIET_BELOW = 25;
/** Even the weak sounds inside a word lie less far below it than this. */
const SILENT_BELOW = 35;

/** The lowest and the highest level near a step of the loudness. */
function levelsAround(step: number, loudness: Float32Array): [floor: number, peak: number] {
  const around = loudness.subarray(Math.max(step - SURROUNDINGS, 0), step + SURROUNDINGS);
  let [floor, peak] = [Infinity, -Infinity];
  for (const level of around) [floor, peak] = [Math.min(floor, level), Math.max(peak, level)];
  return [floor, peak];
}

/**
 * Moves a word's edge outwards while the sound is loud. A model marks a long vowel, as in "Oh!",
 * with one short peak, so the rest of it looks like a pause.
 */
function soundEdge(time: number, direction: 1 | -1, loudness: Float32Array | undefined): number {
  if (!loudness) return time;
  const first = Math.round(time / LOUDNESS_SECONDS) + Math.min(direction, 0);
  const [floor, peak] = levelsAround(first, loudness);
  // In noise or over music, a pause is only nearer to the floor than to the peak.
  const quiet = Math.max(peak - QUIET_BELOW, (floor + peak) / 2);
  let steps = 0;
  while (steps < LONGEST_OVERHANG && loudness[first + direction * steps] > quiet) steps++;
  return time + direction * steps * LOUDNESS_SECONDS;
}

/**
 * Speech that reaches an end of the recording may have lost a part of a word there. It has not if
 * the recording starts or stops in silence, however closely it was trimmed.
 */
function markCutOff(
  phrases: readonly Phrase[],
  duration: number,
  loudness: Float32Array = new Float32Array(),
) {
  const isSilent = (step: number): boolean => {
    const [floor, peak] = levelsAround(step, loudness);
    return loudness[step] <= Math.max(peak - SILENT_BELOW, floor + (peak - floor) / 5);
  };
  for (const { start, end, faults } of phrases) {
    const isCut =
      (start < SHORTEST_PAUSE / 2 && !isSilent(0)) ||
      (duration - end < SHORTEST_PAUSE / 2 && !isSilent(loudness.length - 1));
    if (isCut) faults.push({ reason: 'cut off' });
  }
}

function faultOf(word: Word): ClipFault | undefined {
  const { text, status, confidence, heard } = word;
  if (status === 'unspoken') return isMissing(word) ? { reason: status, word: text } : undefined;
  if (status === 'aligned' && confidence >= LEAST_WORD_CONFIDENCE) return undefined;
  return { reason: status === 'aligned' ? 'differs' : status, word: text, heard: heard ?? '' };
}

/** Parts all the speech at its pauses. Gives the phrases in order, and that of each timed word. */
function splitAtPauses({ words, extraSpeech }: Transcript, loudness: Float32Array | undefined) {
  const phrases: Phrase[] = [];
  const phraseOf = new Map<Word, Phrase>();
  const speech = [...words.filter(isTimed), ...extraSpeech].sort((a, b) => a.start - b.start);
  for (const piece of speech) {
    const [start, end] = [soundEdge(piece.start, -1, loudness), soundEdge(piece.end, 1, loudness)];
    let phrase = phrases.at(-1);
    if (!phrase || start - phrase.end >= SHORTEST_PAUSE) {
      phrase = { start, end, words: [], faults: [], endsSentence: false, precedesOmission: false };
      phrases.push(phrase);
    }
    phrase.end = Math.max(phrase.end, end);
    if ('status' in piece) phraseOf.set(piece, phrase);
    else phrase.faults.push({ reason: 'extra speech', heard: piece.heard });
  }
  return { phrases, phraseOf };
}

/**
 * The phrases of one channel, each with its words and faults, and the runs of sentences that nobody
 * says.
 */
export function findPhrases(
  transcript: Transcript,
  loudness: Float32Array | undefined,
): { phrases: Phrase[]; omissions: Word[][] } {
  const { phrases, phraseOf } = splitAtPauses(transcript, loudness);
  const omissions: Word[][] = [];
  let [last, isOmitting]: [Phrase | undefined, boolean] = [undefined, false];

  for (const { words, confidence, turn } of sentencesWithTurns(transcript)) {
    const first = words.find(isTimed);
    if (!first) {
      if (!words.some(isMissing)) continue;
      if (!isOmitting) omissions.push([]);
      for (const word of words) omissions[omissions.length - 1].push(word);
      if (last) last.precedesOmission = true;
      isOmitting = true;
      continue;
    }
    isOmitting = false;
    let phrase = phraseOf.get(first)!;
    let unspoken: ClipFault[] = [];
    for (const word of words) {
      // What a well-said sentence lacks is a speaker's label or an aside, such as "[applause]".
      if (isMissing(word) && confidence >= LEAST_SENTENCE_CONFIDENCE) continue;
      const own = phraseOf.get(word) ?? phrase;
      // A word that seems unspoken in a pause may have been swallowed on either side of it.
      if (own !== phrase) own.faults = own.faults.concat(unspoken);
      if (isTimed(word)) unspoken = [];
      phrase = own;
      if (phrase.turn && phrase.turn !== turn) phrase.faults.push({ reason: 'two speakers' });
      phrase.turn = turn;
      phrase.words.push(word);
      phrase.endsSentence = false;
      const fault = faultOf(word);
      if (fault) phrase.faults.push(fault);
      if (fault?.reason === 'unspoken') unspoken.push(fault);
    }
    phrase.endsSentence = true;
    last = phrase;
  }
  markCutOff(phrases, durationOf(transcript), loudness);
  return { phrases, omissions };
}
