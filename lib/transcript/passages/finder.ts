import { bisect } from '../../core/bisect';
import { mismatch } from '../../core/errors';
import { Pacer } from '../../core/pacer';
import {
  type CheckedEmissions,
  checkEmissions,
  type DescribedEmissions,
} from '../../emissions/described';
import type { Alphabet } from '../../text/alphabet';
import { SCRIPT } from '../../text/symbols';
import { checkText } from '../align-text';
import { roundSeconds } from '../characters';
import { spellText } from '../search-text';
import { searchExcerpt } from '../segments/excerpt';
import { isTimed } from '../segments/spans';
import { layOutTokens } from '../token-row';
import type { TextOptions, TimeRange, Transcript } from '../types';
import { type Chain, findChains } from './chains';
import { TextIndex } from './text-index';
import { trimEnds } from './trim';

/** One stretch of one recording, and the part of the text that it reads. */
export interface Passage extends TimeRange {
  /** The index of its recording. */
  recording: number;
  charStart: number;
  charEnd: number;
  /** That of `text.slice(charStart, charEnd)`, with times in the recording. */
  transcript: Transcript;
}

type Found = Omit<Passage, 'recording'>;

/** The text as a row of the model's symbols. */
interface IndexedText {
  alphabet: Alphabet;
  index: TextIndex;
  /** For each symbol, where its word starts in the text. */
  wordStarts: Uint32Array;
}

/** How far a passage may reach beyond its outermost anchors, in heard letters. */
const REACH_LETTERS = 600;
/** The sound around a passage that its first and last word may need. */
const MARGIN_SECONDS = 0.25;
/** A transcript's confidence is under this when its text is the wrong one. */
const WRONG_TEXT = 0.3;
/** A passage of this many letters stands, wherever else the text has its words. */
const SURE_LETTERS = 400;
/** A reader's announcement may quote this many letters: a title, an author and a heading. */
const QUOTED_LETTERS = 100;

const countBelow = (sorted: ArrayLike<number>, limit: number): number =>
  bisect(sorted.length, (at) => sorted[at] < limit);

async function indexText(
  emissions: CheckedEmissions,
  text: string,
  options: TextOptions,
): Promise<IndexedText> {
  const { words, alphabet } = await spellText(emissions, text, options);
  const { tokens, wordOf } = await layOutTokens(words, new Pacer(options.signal));
  const index = await TextIndex.build(tokens, new Pacer(options.signal, 1));
  return { alphabet, index, wordStarts: wordOf.map((word) => words[word].charStart) };
}

/** The likeliest letters of a recording, and the time of each. */
async function hearLetters(
  { matrix: { data, frames, classes }, frameSeconds }: CheckedEmissions,
  { symbolOf }: Alphabet,
  pacer: Pacer,
): Promise<{ symbols: number[]; times: number[] }> {
  const [symbols, times]: number[][] = [[], []];
  let previous = -1;
  await pacer.each(Array(frames).keys(), (frame) => {
    const row = frame * classes;
    let best = 0;
    for (let column = 1; column < classes; column++)
      if (data[row + column] > data[row + best]) best = column;
    if (best !== previous && symbolOf[best] >= SCRIPT.FIRST_LETTER) {
      symbols.push(symbolOf[best]);
      times.push(frame * frameSeconds);
    }
    previous = best;
  });
  return { symbols, times };
}

/** Finds what recordings read of one text. It indexes the text once, so all must be of one model. */
export class PassageFinder {
  private indexed: Promise<IndexedText> | undefined;

  constructor(
    private readonly text: string,
    private readonly options: TextOptions,
  ) {
    if (typeof text !== 'string') throw mismatch('ERR_INVALID_TEXT', 'text', 'a string', text);
    checkText(text, options);
  }

  /** The passages of one recording, in order of time. */
  async find(described: DescribedEmissions, recording: number): Promise<Passage[]> {
    const { text, options } = this;
    const emissions = checkEmissions(described, { language: options.language });
    const indexed = await (this.indexed ??= indexText(emissions, text, options));
    const { alphabet, index } = indexed;
    const pacer = new Pacer(options.signal, 256);
    const { symbols, times } = await hearLetters(emissions, alphabet, pacer);
    let chains = await findChains(index, symbols, alphabet.lettersPerToken, pacer);
    const duration = emissions.duration ?? roundSeconds(emissions.frames * emissions.frameSeconds);
    const reach = Math.round(REACH_LETTERS / alphabet.lettersPerToken);
    const heard = (start: number, end: number) => countBelow(times, end) - countBelow(times, start);
    const aligned = new Map<string, Found | undefined>();

    // A chain that proves false may have taken sound from a true one, as a table of contents takes
    // a chapter's heading. So its neighbours are aligned again without it.
    for (;;) {
      const found = new Map<Chain, Found>();
      let free = 0;
      for (const [at, chain] of chains.entries()) {
        const from = Math.max(chain.heardStart - reach, 0);
        const to = Math.min(chain.heardEnd + reach, chains[at + 1]?.heardStart ?? symbols.length);
        const window = { start: Math.max(times[from - 1] ?? 0, free), end: times[to] ?? duration };
        const around = widen(chain, chain.heardStart - from, to - chain.heardEnd, indexed);
        const key = [window.start, window.end, ...around].join();
        if (!aligned.has(key))
          aligned.set(key, await this.align(emissions, window, around, alphabet));
        const passage = aligned.get(key);
        if (passage) found.set(chain, passage);
        free = passage?.end ?? free;
      }
      const passages = [...found.values()];
      const kept = [...found.keys()].filter((_, at) => {
        const room = heard(passages[at - 1]?.end ?? 0, passages[at + 1]?.start ?? Infinity);
        return isReading(passages[at], heard(passages[at].start, passages[at].end) / room, indexed);
      });
      if (kept.length === chains.length) {
        return passages.map((one) => ({
          recording,
          ...one,
          transcript: { ...one.transcript, duration },
        }));
      }
      chains = kept;
    }
  }

  /** Searches twice: with text and sound to spare, for the ends, and then between those. */
  private async align(
    emissions: CheckedEmissions,
    window: TimeRange,
    [from, to]: [number, number],
    { lettersPerToken }: Alphabet,
  ): Promise<Found | undefined> {
    const search = (during: TimeRange, text: string, options: TextOptions) =>
      searchExcerpt(emissions, during, { text, charStart: 0 }, options);
    const wide = await search(window, this.text.slice(from, to), {
      ...this.options,
      strict: false,
    });
    const read = wide ? trimEnds(wide, lettersPerToken).filter(isTimed) : [];
    if (read.length === 0) return undefined;
    const [first, last] = [read[0], read[read.length - 1]];
    const [charStart, charEnd] = [from + first.charStart, from + last.charEnd];
    const narrow = {
      start: Math.max(first.start - MARGIN_SECONDS, window.start),
      end: Math.min(last.end + MARGIN_SECONDS, window.end),
    };
    const transcript = await search(narrow, this.text.slice(charStart, charEnd), this.options);
    const spoken = transcript?.words.filter(isTimed) ?? [];
    if (!transcript || transcript.confidence < WRONG_TEXT || spoken.length === 0) return undefined;
    const [start, end] = [spoken[0].start, spoken[spoken.length - 1].end];
    return { start, end, charStart, charEnd, transcript };
  }
}

/** The text of a chain, with enough on either side for so many more heard symbols. */
function widen(
  { textStart, textEnd }: Chain,
  before: number,
  after: number,
  { wordStarts }: IndexedText,
): [number, number] {
  // A model that hears badly drops letters.
  const spare = (heard: number): number => 2 * Math.max(heard, 0) + 50;
  const [first, last] = [textStart - spare(before), textEnd + spare(after)];
  return [wordStarts[first] ?? 0, wordStarts[last] ?? Infinity];
}

/**
 * Whether a passage is more than a phrase that the reader and the text happen to share. `share` is
 * its part of the speech between the passages on either side.
 */
function isReading(
  passage: Found,
  share: number,
  { alphabet, index, wordStarts }: IndexedText,
): boolean {
  const [start, end] = [passage.charStart, passage.charEnd].map((at) => countBelow(wordStarts, at));
  const letters = (end - start) * alphabet.lettersPerToken;
  if (letters >= SURE_LETTERS) return true;
  return !index.recurs(start, end) && (letters >= QUOTED_LETTERS || share >= 0.5);
}
