import { refusal } from '../core/errors';
import type { Pacer } from '../core/pacer';
import { type Break, BreakFinder } from '../text/sentences';
import type { Speller, Spelling } from '../text/speller';
import { SCRIPT } from '../text/symbols';
import { splitWords, type TextSpan } from '../text/words';
import type { Script } from './addon';

const { INSIDE_WORD, WORD, CLAUSE, SENTENCE, ASIDE } = SCRIPT;

/** A word of the text, ready for the search. */
export interface ScriptWord extends TextSpan {
  spelling: Spelling;
  /** The kind of boundary before it. */
  boundary: number;
  /** The number of its sentence. */
  sentence: number;
  /** In brackets or a speaker's label, so that its sentence is said as written without it. */
  isAside: boolean;
}

/** All pronunciations together. A word has about 5 tokens, and a number about 100. */
const MAX_TOKENS = 2 ** 25;

const ASIDE_MARK = /[()[\]{}<>*♪（）【】]/;
const OPENS_ASIDE = /^[^\p{L}\p{N}]*[([{<*（【]/u;
const CLOSES_ASIDE = /[)\]}>*）】][^\p{L}\p{N}]*$/u;
const CLAUSE_MARK = /[,;:.!?…，、；：\n\r]/;
/** Words are judged by their ends, which keeps the patterns above linear. */
const EDGE_LENGTH = 8;

const BOUNDARY_AT: Record<Break, number> = {
  none: WORD,
  sentence: SENTENCE,
  'label-start': ASIDE,
  'label-end': ASIDE,
};

function boundaryOf(between: string): number {
  if (between === ' ') return WORD;
  // ">>" marks a new speaker, whose words are as sure to be said as any others.
  if (ASIDE_MARK.test(between.replace(/>>+/g, ''))) return ASIDE;
  return CLAUSE_MARK.test(between) ? CLAUSE : WORD;
}

/** Splits a text into words, and spells them. */
export async function prepareWords(
  text: string,
  speller: Speller,
  pacer: Pacer,
): Promise<ScriptWord[]> {
  const spans: TextSpan[] = [];
  await pacer.each(splitWords(text), (span) => spans.push(span));
  const breaks = new BreakFinder(text, spans);
  const words: ScriptWord[] = [];
  let [saidUpTo, boundary] = [0, WORD];
  let sentence = 0;
  let [isInLabel, isInBrackets] = [false, false];
  await pacer.each(spans, ({ text: word, charStart, charEnd }, index) => {
    const context = { previous: spans[index - 1]?.text ?? '', endsLine: text[charEnd] !== ' ' };
    const spelling = speller.spell(word, context);
    const before = breaks.before(index);
    if (before === 'sentence' || before === 'label-start') sentence++;
    if (before !== 'none') [isInLabel, isInBrackets] = [before === 'label-start', false];
    const hasMark = ASIDE_MARK.test(word);
    isInBrackets ||= hasMark && OPENS_ASIDE.test(word.slice(0, EDGE_LENGTH));

    // A word with nothing to say, such as a lone dash, hands its boundary on to the next.
    boundary = Math.max(boundary, BOUNDARY_AT[before]);
    const { unitCount, saidStart, saidEnd } = spelling;
    if (unitCount > 0)
      boundary = Math.max(boundary, boundaryOf(text.slice(saidUpTo, charStart + saidStart)));
    const isAside = isInLabel || isInBrackets;
    words.push({ text: word, charStart, charEnd, spelling, boundary, sentence, isAside });
    if (unitCount > 0) [saidUpTo, boundary] = [charStart + saidEnd, WORD];
    isInBrackets &&= !(hasMark && CLOSES_ASIDE.test(word.slice(-EDGE_LENGTH)));
  });
  return words;
}

/** Lays the units of some words in a row, for the search. */
export async function buildScript(words: readonly ScriptWord[], pacer: Pacer): Promise<Script> {
  const sizes = { units: 0, pronunciations: 0, tokens: 0 };
  await pacer.each(words, ({ spelling }) => {
    sizes.units += spelling.unitCount;
    sizes.pronunciations += spelling.pronunciationCount;
    sizes.tokens += spelling.tokenCount;
  });
  if (sizes.tokens > MAX_TOKENS) {
    const problem = `expected at most ${MAX_TOKENS} tokens in all the ways to say it, got ${sizes.tokens}`;
    throw refusal('ERR_LIMIT_EXCEEDED', 'text', problem);
  }
  const script = {
    tokens: new Int32Array(sizes.tokens),
    firstToken: new Uint32Array(sizes.pronunciations + 1),
    firstPronunciation: new Uint32Array(sizes.units + 1),
    boundaries: new Uint8Array(sizes.units + 1).fill(WORD),
    optional: new Uint8Array(sizes.units),
  };
  let [unit, pronunciation, token] = [0, 0, 0];
  await pacer.each(words, ({ spelling, boundary }) => {
    spelling.units.forEach(({ pronunciations, isOptional, first }, index) => {
      const between =
        index > 0 && spelling.characters.slice(spelling.units[index - 1].end, first).join('');
      script.boundaries[unit] =
        between === false ? boundary : ASIDE_MARK.test(between) ? ASIDE : INSIDE_WORD;
      script.optional[unit] = Number(isOptional);
      for (const { symbols } of pronunciations) {
        for (const symbol of symbols) script.tokens[token++] = symbol;
        script.firstToken[++pronunciation] = token;
      }
      script.firstPronunciation[++unit] = pronunciation;
    });
  });
  const endsInAside = ASIDE_MARK.test(words.at(-1)?.text.slice(-2) ?? '');
  script.boundaries[unit] = endsInAside ? ASIDE : SENTENCE;
  return script;
}
