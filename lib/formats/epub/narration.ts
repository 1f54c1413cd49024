// When each word of a book is read, and how that becomes the clips of a media overlay.
import { bisect } from '../../core/bisect';
import { BreakFinder } from '../../text/sentences';
import { splitWords } from '../../text/words';
import type { TextRange } from '../../transcript/segments/text';
import type { Transcript } from '../../transcript/types';
import { isTimed } from '../times';

/** A pause up to this long is played, so that the reading keeps its pace. */
const LONGEST_PAUSE_SECONDS = 4;
/** The sound that is played before a word, and after one that a longer pause follows. */
const [LEAD_SECONDS, TAIL_SECONDS] = [0.05, 0.4];

/** A piece of the book's text, and the sound that is played while it is lit. */
export interface Clip extends TextRange {
  recording: number;
  start: number;
  end: number;
}

/** The spoken words of a passage, with offsets in the book and times that are `seconds` later. */
export function clipsOfPassage(
  passage: { recording: number; charStart: number; transcript: Transcript },
  seconds: number,
): Clip[] {
  return passage.transcript.words.filter(isTimed).map((word) => ({
    recording: passage.recording,
    charStart: passage.charStart + word.charStart,
    charEnd: passage.charStart + word.charEnd,
    start: seconds + word.start,
    end: seconds + word.end,
  }));
}

/**
 * Makes one reading of the passages, in the order of the text. A word that is read twice keeps
 * its time in the longer passage. `durations` are those of the recordings.
 */
export function narrate(passages: readonly Clip[][], durations: readonly number[]): Clip[] {
  const byOffset = new Map<number, Clip>();
  for (const words of passages.toSorted((a, b) => a.length - b.length))
    for (const word of words) byOffset.set(word.charStart, word);
  const words = [...byOffset.values()].sort(
    (a, b) => a.recording - b.recording || a.start - b.start,
  );
  const clips = words.map((word, at) => {
    const [before, after] = [words[at - 1], words[at + 1]].map((other) =>
      other?.recording === word.recording ? other : undefined,
    );
    const leadIn = (one: Clip, previous?: Clip) =>
      Math.max(one.start - LEAD_SECONDS, Math.min(previous?.end ?? 0, one.start));
    const end =
      after && after.start - word.end <= LONGEST_PAUSE_SECONDS
        ? leadIn(after, word)
        : Math.min(word.end + TAIL_SECONDS, durations[word.recording]);
    return { ...word, start: leadIn(word, before), end };
  });
  return clips.sort((a, b) => a.charStart - b.charStart);
}

/** The clips that start in a range of the text. */
export function clipsIn(clips: readonly Clip[], { charStart, charEnd }: TextRange): Clip[] {
  const firstFrom = (offset: number) => bisect(clips.length, (at) => clips[at].charStart < offset);
  return clips.slice(firstFrom(charStart), firstFrom(charEnd));
}

function sentencesOf(text: string): TextRange[] {
  const words = [...splitWords(text)];
  const breaks = new BreakFinder(text, words);
  const sentences: TextRange[] = [];
  words.forEach(({ charStart, charEnd }, at) => {
    const before = breaks.before(at);
    if (at === 0 || before === 'sentence' || before === 'label-start')
      sentences.push({ charStart, charEnd });
    else sentences[sentences.length - 1].charEnd = charEnd;
  });
  return sentences;
}

/**
 * The sentences of `text` that are read. One that goes on in another recording, or after other
 * speech, is cut there, since a clip is one stretch of sound.
 */
export function readSentences(text: string, words: readonly Clip[]): TextRange[] {
  return sentencesOf(text).flatMap((sentence) => {
    const runs: Clip[] = [];
    for (const word of clipsIn(words, sentence)) {
      const run = runs.at(-1);
      if (run?.recording === word.recording && run.end === word.start)
        [run.charEnd, run.end] = [word.charEnd, word.end];
      else runs.push({ ...word });
    }
    if (runs.length === 0) return [];
    // A word that the reader slurred, or a lone quotation mark, is lit with its sentence.
    const [first, last] = [runs[0], runs[runs.length - 1]];
    if (2 * (last.charEnd - first.charStart) >= sentence.charEnd - sentence.charStart)
      [first.charStart, last.charEnd] = [sentence.charStart, sentence.charEnd];
    return runs;
  });
}
