// Where the speaker changes, as far as a transcript tells.
import { isTimed } from '../transcript/segments/spans';
import { endsTurn, wordsByRange } from '../transcript/segments/text';
import type { Transcript, Word } from '../transcript/types';
import { segmentFinder, speakerOf } from './segments';

/** What one speaker says without a break. All its sentences share one such object. */
export interface Turn {
  speaker?: string;
}

/** Captions mark a new speaker with ">>", and subtitles and some novels with a dash. */
const SPEAKER_MARK = /^(?:>>|\p{Pd})/u;

/** Whether a sentence begins with such a mark, or with a label that nobody says, as `ANN:`. */
function announcesSpeaker(words: readonly Word[]): boolean {
  const firstSaid = words.findIndex(isTimed);
  const unsaid = firstSaid < 0 ? words.slice(-1) : words.slice(0, firstSaid);
  return SPEAKER_MARK.test(words[0]?.text ?? '') || unsaid.some(({ text }) => /[:：]$/.test(text));
}

/** Each sentence's words and confidence, and the turn that it is part of. */
export function sentencesWithTurns(transcript: Transcript) {
  const { sentences } = transcript;
  const segmentAt = segmentFinder(transcript);
  let turn: Turn | undefined;
  return wordsByRange(transcript.words, sentences).map((words, at) => {
    const before = at > 0 && segmentAt(sentences[at - 1].charEnd - 1);
    const own = segmentAt(sentences[at].charStart);
    if (!turn || (before && before !== own && endsTurn(before, own)) || announcesSpeaker(words))
      turn = speakerOf(own);
    return { words, confidence: sentences[at].confidence, turn };
  });
}
