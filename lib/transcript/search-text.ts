import { mismatch } from '../core/errors';
import { readLanguage } from '../core/language';
import { release, runJob } from '../core/native';
import { Pacer } from '../core/pacer';
import { Acoustics, measureActivity } from '../emissions/acoustics';
import type { CheckedEmissions } from '../emissions/described';
import { Alphabet } from '../text/alphabet';
import { Speller } from '../text/speller';
import { buildScript, prepareWords, type ScriptWord } from './script';
import { addon, type Placement } from './addon';
import { buildTranscript } from './transcript';
import type { TextOptions, Transcript } from './types';

/** Frames and tokens. Up to here the search takes about a millisecond, which is not worth a job. */
const MOST_INLINE = 500;

/** Some words of a text, in one model's tokens. */
export interface SpelledText {
  text: string;
  words: readonly ScriptWord[];
  alphabet: Alphabet;
}

/** Splits a checked text into words, and spells them for the model that gave `emissions`. */
export async function spellText(
  { table }: CheckedEmissions,
  text: string,
  { language, tokenizer, romanize, signal }: TextOptions,
): Promise<SpelledText> {
  if (!table) throw mismatch('ERR_INVALID_VOCABULARY', 'vocabulary', "the model's tokens", table);
  const locale = readLanguage(language);
  const alphabet = new Alphabet(table, locale.language, tokenizer);
  const speller = await Speller.load(text, alphabet, locale, romanize);
  return { text, words: await prepareWords(text, speller, new Pacer(signal)), alphabet };
}

/**
 * Aligns the words that `spell` gives. With `openEnded`, the sound may stop before they do.
 * The emissions are copied before this first yields, so the caller may then reuse their buffer.
 */
export async function searchWords(
  emissions: CheckedEmissions,
  spell: () => SpelledText | Promise<SpelledText>,
  { strict = false, openEnded, signal, onProgress }: TextOptions & { openEnded?: boolean },
): Promise<{ transcript: Transcript; placement: Placement }> {
  const held = addon.holdEmissions(emissions.matrix);
  try {
    const { text, words, alphabet } = await spell();
    const { lettersPerToken, symbolOf } = alphabet;
    const { frameSeconds } = emissions;
    const pacer = new Pacer(signal);
    const script = await buildScript(words, pacer);
    await Acoustics.prepare(emissions, signal);
    const activity = measureActivity(emissions);
    const request = {
      activity,
      emissions: held,
      symbolOf,
      frameSeconds,
      lettersPerToken,
      script,
      strict,
      openEnded,
    };
    const isBrief = emissions.frames <= MOST_INLINE && script.tokens.length <= MOST_INLINE;
    const placement =
      isBrief && !signal && !onProgress
        ? addon.alignScript(request)
        : await runJob(addon.alignScript, [request], { signal, onProgress });
    const transcript = await buildTranscript(
      { text, words, alphabet, strict, placement },
      emissions,
      pacer,
    );
    return { transcript, placement };
  } finally {
    release(held);
  }
}

/** Aligns one plain text, already checked. The emissions are copied before this first yields. */
export async function searchText(
  emissions: CheckedEmissions,
  text: string,
  options: TextOptions,
): Promise<Transcript> {
  const { strict, signal, onProgress } = options;
  const spell = () => spellText(emissions, text, options);
  const { transcript } = await searchWords(emissions, spell, { strict, signal, onProgress });
  return { ...transcript, duration: emissions.duration ?? transcript.duration };
}
