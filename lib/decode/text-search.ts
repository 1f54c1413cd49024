import { mismatch } from '../core/errors';
import { readNumber, readWhole } from '../core/options';
import type { CheckedEmissions } from '../emissions/described';
import type { TextSearchSettings } from './addon';
import { compileHotwords } from './hotwords';
import { LanguageModel } from './language-model';
import { needTable, spellTokens } from './spelling';
import type { LanguageOptions } from './types';

const MAX_WEIGHT = 1000;

// The score of a word that the language model lacks. docs/decoding.md gives the rule.
const UNKNOWN_MARGIN = 2;
/** About this share of an alphabet could come next at any point of a real word. */
const PLAUSIBLE_LETTERS = 1 / 3;

/** The longer the list, the less likely each entry is, and the more of them resemble other words. */
function defaultHotwordWeight(count: number): number {
  return Math.max(1, 2.5 - Math.log10(Math.max(1, count)) / 2);
}

/** The settings of a search with a language model or hotwords. Undefined with neither. */
export function readTextSearch(
  emissions: CheckedEmissions,
  options: LanguageOptions,
  n: number,
): TextSearchSettings | undefined {
  const { languageModel, hotwords = [] } = options;
  if (!Array.isArray(hotwords)) {
    throw mismatch('ERR_INVALID_ARGUMENT', 'hotwords', 'a list of words or phrases', hotwords);
  }
  if (languageModel === undefined && hotwords.length === 0) return undefined;

  const { languageModelWeight = 0.5, wordBonus = 0.5, beam = 8 } = options;
  const { hotwordWeight = defaultHotwordWeight(hotwords.length) } = options;
  const { maxActive = beam === Infinity ? Infinity : 100 } = options;
  const spellings = spellTokens(needTable(emissions, 'with a language model or hotwords'));
  return {
    model: languageModel === undefined ? undefined : LanguageModel.handleOf(languageModel),
    hotwords: hotwords.length === 0 ? undefined : compileHotwords(hotwords, spellings),
    spellings: spellings.lines,
    blank: emissions.blank,
    n,
    beam: readNumber('beam', beam, 0),
    maxActive: readWhole('maxActive', maxActive, 1),
    languageModelWeight: readNumber('languageModelWeight', languageModelWeight, 0, MAX_WEIGHT),
    wordBonus: readNumber('wordBonus', wordBonus, -MAX_WEIGHT, MAX_WEIGHT),
    hotwordWeight: readNumber('hotwordWeight', hotwordWeight, 0, MAX_WEIGHT),
    unknownMargin: UNKNOWN_MARGIN,
    unknownLetter: -Math.log(1 + PLAUSIBLE_LETTERS * spellings.characters.size),
  };
}
