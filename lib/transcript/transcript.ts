import type { Pacer } from '../core/pacer';
import type { Timeline } from '../emissions/described';
import { RULE } from '../emissions/edge-rule';
import { edgeFinder } from '../emissions/word-edges';
import type { Alphabet } from '../text/alphabet';
import { wordMender } from '../text/hyphenation';
import { SCRIPT } from '../text/symbols';
import type { TextSpan } from '../text/words';
import type { Placement } from './addon';
import { roundScore, roundSeconds, timeCharacters } from './characters';
import {
  agreement,
  confidenceOf,
  confidenceOfWords,
  evidence,
  extraMatch,
  type Match,
  matchWord,
  sumMatches,
  unspokenMatch,
} from './confidence';
import { Hearing } from './hearing';
import type { ScriptWord } from './script';
import { findStretches, type SaidUnit, type WordStretch } from './stretches';
import type { ExtraSpeech, Sentence, TimeRange, Transcript, Word } from './types';

/** The text that was searched for, and what the search made of it. */
export interface Found {
  text: string;
  words: readonly ScriptWord[];
  alphabet: Alphabet;
  strict: boolean;
  placement: Placement;
}

/** Shorter speech between the words of a number is a slip of the model, not a word such as "oh". */
const SHORTEST_UNWRITTEN_WORD = 2;

/** The words that were said for a unit. Where only a wildcard matched, they are what the model heard. */
function spokenForm(
  { unit, pronunciation, row, start, end }: SaidUnit,
  { units, tokens }: Placement,
  hearing: Hearing,
): string {
  const { words, symbols, spelling } = pronunciation;
  if (spelling === undefined) return hearing.text(start, end).toLowerCase();
  if (!words) return unit.text;
  let [form, next] = [words[0], 1];
  symbols.forEach((symbol, offset) => {
    if (symbol !== SCRIPT.ANYTHING) return;
    const token = units.firstToken[row] + offset;
    const [from, to] = [tokens.start[token], tokens.end[token]];
    const isApart =
      !hearing.isUnbroken(tokens.end[token - 1], from) &&
      !hearing.isUnbroken(to, tokens.start[token + 1]);
    const between = isApart ? hearing.text(from, to).toLowerCase() : '';
    form += `${between.length >= SHORTEST_UNWRITTEN_WORD || between === 'o' ? ` ${between}` : ''} ${words[next++]}`;
  });
  return form;
}

/** The halves of a word that a line's end has cut are aligned apart, but said as one. */
function joinHalves(word: Word, mended: string): Word {
  if (word.spoken === null || mended === word.text) return word;
  const spoken = word.spoken.replace(/(\S+) (?=(\S+))/g, (both, head: string, tail: string) =>
    mended.includes(head + tail) ? head : both,
  );
  return { ...word, spoken };
}

export function unspokenWord({ text, charStart, charEnd }: TextSpan): Word {
  const word: Word = {
    text,
    charStart,
    charEnd,
    status: 'unspoken',
    start: null,
    end: null,
    confidence: NaN,
    score: NaN,
    heard: null,
    spoken: null,
    characters: [],
  };
  // Fields that begin as whole numbers would make V8 rebuild every word at the first spoken one.
  word.confidence = word.score = 0;
  return word;
}

function spokenWord(
  word: ScriptWord,
  stretch: WordStretch,
  { start, end }: TimeRange,
  match: Match,
  placement: Placement,
  hearing: Hearing,
): Word {
  const { units } = stretch;
  const isGuess = ({ pronunciation }: SaidUnit) => pronunciation.spelling === undefined;
  const isEstimated =
    units.every(isGuess) || units.some((said) => isGuess(said) && !said.unit.isOptional);
  const confidence = confidenceOf(match);
  let [score, frames] = [0, 0];
  for (const said of units) {
    score += (said.end - said.start) * placement.units.score[said.row];
    frames += said.end - said.start;
  }
  return {
    text: word.text,
    charStart: word.charStart,
    charEnd: word.charEnd,
    status: isEstimated ? 'estimated' : 'aligned',
    start,
    end,
    confidence,
    score: roundScore(score / frames),
    heard: hearing.text(stretch.start, stretch.end),
    spoken: isEstimated
      ? null
      : units.map((said) => spokenForm(said, placement, hearing)).join(' '),
    characters: timeCharacters(
      word,
      units,
      { start, end, confidence },
      placement,
      hearing.frameSeconds,
    ),
  };
}

/** The mean log-probability of some words' frames. */
export function meanScore(words: readonly Word[]): number {
  let [score, seconds] = [0, 0];
  for (const word of words) {
    const length = (word.end ?? 0) - (word.start ?? 0);
    score += length * word.score;
    seconds += length;
  }
  return roundScore(score / seconds || 0);
}

function toSentence(text: string, words: Word[], wordStart: number): Sentence {
  const own = words.slice(wordStart);
  const [charStart, charEnd] = [own[0].charStart, own[own.length - 1].charEnd];
  return {
    text: text.slice(charStart, charEnd),
    charStart,
    charEnd,
    wordStart,
    wordEnd: words.length,
    start: own.find((word) => word.start !== null)?.start ?? null,
    end: own.findLast((word) => word.end !== null)?.end ?? null,
    confidence: confidenceOfWords(own),
    score: meanScore(own),
  };
}

/** Turns what the search found into seconds, by character, word and sentence. */
export async function buildTranscript(
  { text, words: scriptWords, alphabet, strict, placement }: Found,
  timeline: Timeline,
  pacer: Pacer,
): Promise<Transcript> {
  const hearing = new Hearing(placement, alphabet, timeline);
  const stretches = await findStretches(scriptWords, placement, hearing, strict, pacer);
  const mend = wordMender(text);
  const edges: TimeRange[] = [];
  await pacer.each(edgeFinder(stretches, timeline)(RULE), (range) => edges.push(range));
  const words: Word[] = [];
  const sentences: Sentence[] = [];
  const extraSpeech: ExtraSpeech[] = [];
  const spokenMatches: Match[] = [];
  let [next, extraTokens, unspokenTokens] = [0, 0, 0];

  /** Lists the extra speech up to the next word, and returns its tokens. */
  const takeExtraSpeech = (): number => {
    const before = extraTokens;
    for (let stretch; (stretch = stretches[next]) && !('index' in stretch); next++) {
      if (!stretch.isSpeech) continue;
      extraSpeech.push({ ...edges[next], heard: hearing.text(stretch.start, stretch.end) });
      extraTokens += stretch.tokens;
    }
    return extraTokens - before;
  };
  let extraBefore = takeExtraSpeech();
  await pacer.each(scriptWords, (word, index) => {
    const stretch = stretches[next] as WordStretch | undefined;
    if (stretch?.index === index) {
      const match = matchWord(stretch, placement, hearing);
      const timed = spokenWord(word, stretch, edges[next++], match, placement, hearing);
      words.push(joinHalves(timed, mend(word.text)));
      spokenMatches.push(match);
      const extra = extraBefore > 0 ? extraMatch(extraBefore) : undefined;
      evidence.set(words[index], { own: match, extra });
      extraBefore = takeExtraSpeech();
    } else {
      words.push(unspokenWord(word));
      unspokenTokens += word.spelling.saidTokens;
      // A sentence is said as written without its label, its aside or a lone dash.
      if (word.isAside || word.spelling.saidTokens === 0)
        evidence.set(words[index], { own: unspokenMatch(0) });
    }
    if (scriptWords[index + 1]?.sentence === word.sentence) return;
    sentences.push(toSentence(text, words, sentences.at(-1)?.wordEnd ?? 0));
  });

  // A book is the right text for one of its chapters, and a chapter for a recording of the book.
  // Only text that stands in place of speech is wrong, and in strict mode any text could.
  spokenMatches.push(extraMatch(strict ? extraTokens : Math.min(unspokenTokens, extraTokens)));
  const confidence = roundScore(agreement(sumMatches(spokenMatches)));
  const duration = roundSeconds(timeline.frames * timeline.frameSeconds);
  return { text, words, sentences, extraSpeech, confidence, duration };
}
