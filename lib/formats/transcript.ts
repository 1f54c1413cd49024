import { mismatch } from '../core/errors';
import { checkOptions } from '../core/options';
import { wordMender } from '../text/hyphenation';
import { findLineStarts } from '../text/verse';
import { graphemes } from '../text/words';
import { channelOf } from '../transcript/segments/channels';
import { spokenSpan } from '../transcript/segments/spans';
import { wordsByRange } from '../transcript/segments/text';
import type { Transcript, Word } from '../transcript/types';
import { findRunOns } from './segments';

/** Catches what is not a transcript at all, such as a promise of one. */
export function checkArguments(transcript: Transcript, options: object = {}): void {
  const lists = [transcript?.words, transcript?.sentences, transcript?.extraSpeech];
  if (!lists.every(Array.isArray)) {
    throw mismatch('ERR_INVALID_ARGUMENT', 'transcript', 'the result of alignText', transcript);
  }
  checkOptions(options);
}

/** Words or sentences as they are shown: a word that a line's end has cut is whole again. */
export function mended<Piece extends { text: string }>(
  pieces: readonly Piece[],
  source = '',
): Piece[] {
  const mend = wordMender(source);
  return pieces.map((piece) => {
    const text = mend(piece.text);
    return text === piece.text ? piece : { ...piece, text };
  });
}

/** The halves of a word that a line's end has cut, each with its own times. Others stay whole. */
export function splitAtSpaces(word: Word): Word | Word[] {
  if (!/\s/.test(word.text)) return word;
  return Array.from(word.text.matchAll(/\S+/g), ({ 0: text, index }) => {
    const [charStart, charEnd] = [word.charStart + index, word.charStart + index + text.length];
    const characters = word.characters.filter(
      (one) => one.charStart >= charStart && one.charStart < charEnd,
    );
    const times = spokenSpan(characters) ?? { start: null, end: null };
    return { ...word, text, charStart, charEnd, characters, ...times };
  });
}

/** The words of each sentence, as shown. No word is left out, even one that no sentence covers. */
export function wordsBySentence({ text, words, sentences }: Transcript): Word[][] {
  const starts = [0, ...sentences.slice(1).map(({ charStart }) => charStart)];
  const ranges = starts.map((charStart, at) => ({
    charStart,
    charEnd: starts[at + 1] ?? Infinity,
  }));
  return wordsByRange(mended(words, text), ranges).filter((sentence) => sentence.length > 0);
}

/** Parts words into runs, beginning a new one wherever `startsRun` holds. */
export function splitBefore(
  words: readonly Word[],
  startsRun: (word: Word, previous: Word) => boolean,
): Word[][] {
  const runs: Word[][] = [];
  words.forEach((word, at) => {
    if (at === 0 || startsRun(word, words[at - 1])) runs.push([word]);
    else runs[runs.length - 1].push(word);
  });
  return runs;
}

/** Gives a function that groups words by the lines of verse or lyrics. Prose stays one group. */
export function lineSplitter(transcript: Transcript): (words: readonly Word[]) => Word[][] {
  const starts = findLineStarts(transcript.text ?? '');
  for (const offset of findRunOns(transcript)) starts.delete(offset);
  return (words) => splitBefore(words, ({ charStart }) => starts.has(charStart));
}

/** The words and sentences of each channel, from 0. Those of different channels may overlap in time. */
export function byChannel(transcript: Transcript): [channel: number, part: Transcript][] {
  const { segments = [], words, sentences } = transcript;
  const channels = new Array<number>(words.length).fill(0);
  for (const segment of segments) {
    // Segments with no channel, beside some that have one, were heard in the mix.
    channels.fill(channelOf(segment) ?? -1, segment.wordStart, segment.wordEnd);
  }
  const used = [...new Set(channels)].sort((a, b) => a - b);
  if (used.length < 2) return [[Math.max(used[0] ?? 0, 0), transcript]];
  return used.map((channel) => [
    channel,
    {
      ...transcript,
      words: words.filter((_, at) => channels[at] === channel),
      sentences: sentences.filter(({ wordStart }) => channels[wordStart] === channel),
    },
  ]);
}

/** The length of the audio, or of the speech where a transcript was put together without it. */
export function durationOf({ duration = 0, words, extraSpeech }: Transcript): number {
  const lastWord = words.findLast(({ end }) => end !== null);
  return Math.max(duration, lastWord?.end ?? 0, extraSpeech.at(-1)?.end ?? 0);
}

/** The sizes in which a transcript is timed. */
export const LEVELS = ['char', 'word', 'sentence'] as const;
export type Level = (typeof LEVELS)[number];

/** What characters, words and sentences have in common. */
export type TimedPiece = Pick<Word, 'text' | 'start' | 'end' | 'confidence' | 'score'>;

const UNSPOKEN = { start: null, end: null, confidence: 0, score: 0 };

/** An unspoken word does not list its characters. */
function charactersOf({ text, characters = [] }: Word): readonly TimedPiece[] {
  if (characters.length > 0) return characters;
  return graphemes(text).map((character) => ({ text: character, ...UNSPOKEN }));
}

export function piecesAt(transcript: Transcript, level: Level): readonly TimedPiece[] {
  if (level === 'word') return mended(transcript.words, transcript.text);
  if (level === 'sentence') return mended(transcript.sentences, transcript.text);
  if (level === 'char') {
    // A loop, since flatMap is slow on this many.
    const all: TimedPiece[] = [];
    for (const word of transcript.words) {
      for (const one of charactersOf(word)) if (one.text.trim()) all.push(one);
    }
    return all;
  }
  throw mismatch('ERR_INVALID_ARGUMENT', 'level', `one of ${LEVELS.join(', ')}`, level);
}

export function hasLetters(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}

/** Whether a word could have been said and was not. A lone dash or emoji is never missing. */
export function isMissing(word: Word): boolean {
  return word.status === 'unspoken' && hasLetters(word.text);
}
