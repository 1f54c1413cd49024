import { readLanguage } from '../core/language';
import { isMissing } from '../formats/transcript';
import { suggestModel } from '../model/suggestions';
import { matchOf } from '../transcript/segments/match';
import type { Transcript } from '../transcript/types';
import { EXIT, Failure } from './failure';
import { isEmissionsPath } from './inputs';
import type { Job } from './outputs';
import { plural } from './status';

/** A wrong transcript scores under 0.3, and the right one over 0.8. */
export const SUSPECT_BELOW = 0.5;

/** A note lists this many runs of cues. JSON output marks them all. */
const MAX_LISTED = 20;

/** How well a transcript matched its recording. */
export interface Summary {
  confidence: number;
  words: number;
  unspokenWords: number;
  extraSpeechSeconds: number;
  /** The segments or cues with words that the sound did not confirm, counted from 1. */
  unconfirmed?: number[] | undefined;
}

export function summarize({ confidence, words, extraSpeech, segments }: Transcript): Summary {
  const extraSeconds = extraSpeech.reduce((sum, { start, end }) => sum + end - start, 0);
  return {
    confidence: Number(confidence.toFixed(3)),
    words: words.length,
    unspokenWords: words.filter(isMissing).length,
    extraSpeechSeconds: Number(extraSeconds.toFixed(1)),
    unconfirmed: segments?.flatMap(({ confirmed, wordStart, wordEnd }, at) =>
      confirmed || matchOf(words.slice(wordStart, wordEnd)).letters === 0 ? [] : at + 1,
    ),
  };
}

/** "2, 4-6, 9". */
function listRuns(numbers: readonly number[]): string {
  const firsts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
  const lasts = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
  const runs = firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`));
  return runs.slice(0, MAX_LISTED).join(', ') + (runs.length > MAX_LISTED ? ' and more' : '');
}

function adviceOn({ input, language }: Job, model: string | undefined): string {
  const question = 'are the transcript and the language right?';
  if (language === undefined || model !== undefined || isEmissionsPath(input)) return question;
  if (readLanguage(language).language === 'en') return question;
  return `${question} The default model is English: try --model ${suggestModel(language)}`;
}

/** What a user should know of a result, if it is anything but a clean match. */
export function remarksOn(
  summary: Summary,
  job: Job,
  model: string | undefined,
): string | undefined {
  const { confidence, words, unspokenWords, extraSpeechSeconds, unconfirmed = [] } = summary;
  const noun = job.source?.subtitles ? 'cue' : 'segment';
  const remarks = [
    words === 0 && 'no speech was found',
    unspokenWords > 0 && `${plural(unspokenWords, 'unspoken word')} of ${words}`,
    extraSpeechSeconds > 0 && `${extraSpeechSeconds} s of speech not in the text`,
    unconfirmed.length > 0 &&
      `${plural(unconfirmed.length, noun)} not confirmed by the sound: ${listRuns(unconfirmed)}`,
    words > 0 &&
      confidence < SUSPECT_BELOW &&
      `confidence is only ${confidence.toFixed(2)}: ${adviceOn(job, model)}`,
  ];
  return remarks.filter(Boolean).join('; ') || undefined;
}

export function checkConfidence({ confidence }: Transcript, least = 0): void {
  if (confidence >= least) return;
  const problem = `confidence ${confidence.toFixed(3)} is below --min-confidence ${least}`;
  throw new Failure(problem, EXIT.lowConfidence);
}
