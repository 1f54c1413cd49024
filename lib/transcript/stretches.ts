// Shares out the frames: each stretch of speech is a word of the text, or extra speech.
import type { Pacer } from '../core/pacer';
import type { Peaks } from '../emissions/word-edges';
import type { Pronunciation } from '../text/pronunciations';
import type { Unit } from '../text/speller';
import { SCRIPT } from '../text/symbols';
import type { Placement } from './addon';
import type { HeardWord, Hearing } from './hearing';
import type { ScriptWord } from './script';

/** A unit that takes some speech. `row` is its place in `Placement.units`. */
export interface SaidUnit {
  unit: Unit;
  pronunciation: Pronunciation;
  row: number;
  start: number;
  end: number;
}

export interface WordStretch extends Peaks {
  /** Its place among the words. */
  index: number;
  units: SaidUnit[];
}

export interface ExtraStretch extends Peaks {
  tokens: number;
  /** False for what is likelier music, a breath or a slip of the model. */
  isSpeech: boolean;
}

export type Stretch = WordStretch | ExtraStretch;

/** Extra speech with a longer silence in it is reported as two stretches. */
const EXTRA_GAP_SECONDS = 1;
/** What a letter counts for where the model hears badly, beside one that is clearly heard. */
const UNCLEAR_EVIDENCE = 0.08;
const SLOWEST_LETTERS_A_SECOND = 3;
/** More stray letters than this are a word of their own. Unclear speech is allowed twice as many. */
const MOST_JOINED_LETTERS = 2;
/** Further from a word than this they are a filler, even if the model writes no separator. */
const JOINED_SECONDS = 0.15;
/** The model's guesses in music match less of a text's letters than this. */
const CHANCE_SHARE = 0.4;
const WELL_HEARD_SHARE = 0.7;
/** A sentence closer than this to the next is of the same speech, however badly it is heard. */
const HEADING_GAP_SECONDS = 0.5;
/** About how long a letter of a word takes to say. */
const LETTER_SECONDS = 0.035;

/** The frames in which a unit's tokens lie. Undefined for a wildcard that found no speech. */
function spanOf({ units, tokens }: Placement, row: number, count: number) {
  let span: { start: number; end: number } | undefined;
  for (let token = units.firstToken[row]; count-- > 0; token++) {
    if (tokens.end[token] === tokens.start[token]) continue;
    span ??= { start: tokens.start[token], end: 0 };
    span.end = tokens.end[token];
  }
  return span;
}

async function placeWords(
  words: readonly ScriptWord[],
  placement: Placement,
  strict: boolean,
  pacer: Pacer,
) {
  const stretches: WordStretch[] = [];
  let [row, unitIndex] = [0, 0];
  await pacer.each(words, ({ spelling }, index) => {
    // In a book, most words are not in the recording.
    if (!(placement.units.index[row] < unitIndex + spelling.unitCount)) {
      unitIndex += spelling.unitCount;
      return;
    }
    const units: SaidUnit[] = [];
    for (const unit of spelling.units) {
      if (placement.units.index[row] !== unitIndex++) continue;
      const pronunciation = unit.pronunciations[placement.units.pronunciation[row]];
      // Strict mode times even a wildcard that found no speech, at the frame that it was given.
      const frame = placement.tokens.start[placement.units.firstToken[row]];
      const forced = strict && !unit.isOptional ? { start: frame, end: frame + 1 } : undefined;
      const span = spanOf(placement, row, pronunciation.symbols.length) ?? forced;
      if (span) units.push({ unit, pronunciation, row, start: span.start, end: span.end });
      row++;
    }
    if (units.length > 0)
      stretches.push({ index, units, start: units[0].start, end: units[units.length - 1].end });
  });
  return stretches;
}

/** How many of some words' letters the model wrote there itself. Wildcards match nothing. */
function heardShare(run: WordStretch[], { units, tokens }: Placement): number {
  let [heard, written] = [0, 0];
  for (const { pronunciation, row } of run.flatMap((word) => word.units)) {
    pronunciation.symbols.forEach((symbol, offset) => {
      if (symbol < SCRIPT.FIRST_LETTER) return;
      written++;
      if (tokens.regret[units.firstToken[row] + offset] < 1e-3) heard++;
    });
  }
  return heard / written || 0;
}

/**
 * A sentence that the model cannot make out is timed because those around it leave no other place
 * for it. At either end of the text nothing vouches for it, so if the model hears the speaker well
 * it is rather a heading or a footer that has settled on music.
 */
function dropUnheardEnds(
  said: WordStretch[],
  words: readonly ScriptWord[],
  placement: Placement,
  hearing: Hearing,
): WordStretch[] {
  const clarityOf = (run: WordStretch[]) =>
    run.reduce((sum, { units }) => sum + placement.units.clarity[units[0].row], 0) / run.length;
  const isUnheard = (run: WordStretch[], gapFrames: number) =>
    gapFrames * hearing.frameSeconds > HEADING_GAP_SECONDS &&
    clarityOf(run) < 0.5 &&
    heardShare(run, placement) < CHANCE_SHARE;
  const starts = [...said.keys()].filter(
    (at) => at === 0 || words[said[at].index].sentence !== words[said[at - 1].index].sentence,
  );
  const sentence = (at: number) => said.slice(starts[at], starts[at + 1]);
  const gapBefore = (at: number) => said[starts[at]]?.start - said[starts[at] - 1]?.end;
  let [first, end] = [0, starts.length];
  while (first < end && isUnheard(sentence(first), gapBefore(first + 1))) first++;
  while (first < end && isUnheard(sentence(end - 1), gapBefore(end - 1))) end--;
  if (end - first === starts.length) return said;
  const kept = said.slice(starts[first], starts[end]);
  return heardShare(kept, placement) >= WELL_HEARD_SHARE ? kept : said;
}

/**
 * Whether heard letters are someone speaking. Where the model hears clearly a letter or two prove
 * it, and elsewhere it takes many of them, as close together as those of speech are.
 */
function isSpeech(words: HeardWord[], hearing: Hearing): boolean {
  const { heard, frameSeconds, alphabet } = hearing;
  let [evidence, letters] = [0, 0];
  for (const { first, last } of words) {
    for (let row = first; row < last; row++) {
      evidence += Math.exp(heard.peak[row]) * Math.max(heard.clarity[row] ** 2, UNCLEAR_EVIDENCE);
      letters += alphabet.lettersPerToken;
    }
  }
  const seconds = (words[words.length - 1].end - words[0].start) * frameSeconds;
  return (
    evidence * alphabet.lettersPerToken >= 0.9 && letters >= SLOWEST_LETTERS_A_SECOND * seconds
  );
}

function groupExtra(words: HeardWord[], hearing: Hearing): ExtraStretch[] {
  const groups: HeardWord[][] = [];
  words.forEach((word, at) => {
    if (at === 0 || (word.start - words[at - 1].end) * hearing.frameSeconds > EXTRA_GAP_SECONDS)
      groups.push([]);
    groups[groups.length - 1].push(word);
  });
  return groups.map((group) => ({
    start: group[0].start,
    end: group[group.length - 1].end,
    tokens: group.reduce((sum, { first, last }) => sum + last - first, 0),
    isSpeech: isSpeech(group, hearing),
  }));
}

/** Letters that touch a word are the model's way of spelling it. The rest are extra speech. */
function shareGap(
  before: Peaks | undefined,
  after: Peaks | undefined,
  hearing: Hearing,
): ExtraStretch[] {
  const strays = hearing.words(before?.end ?? 0, after?.start ?? Infinity);
  if (strays.length === 0) return [];
  const joins = ({ first, last }: HeardWord, start: number, end: number) =>
    last - first <= MOST_JOINED_LETTERS * (2 - hearing.heard.clarity[first]) &&
    (end - start) * hearing.frameSeconds <= JOINED_SECONDS &&
    hearing.isUnbroken(start, end);
  if (before && joins(strays[0], before.end, strays[0].start)) before.end = strays.shift()!.end;
  const last = strays.at(-1);
  if (after && last && joins(last, last.end, after.start)) after.start = strays.pop()!.start;
  return groupExtra(strays, hearing);
}

/** Edges depend on the sounds at a stretch's ends, which for a wildcard only the model can tell. */
function spellingOf(stretch: Stretch, hearing: Hearing): string {
  const parts =
    'units' in stretch
      ? stretch.units.map(({ pronunciation }) => pronunciation.spelling)
      : [undefined];
  return parts.includes(undefined) ? hearing.text(stretch.start, stretch.end) : parts.join('');
}

/** Every stretch of speech, in time order. */
export async function findStretches(
  words: readonly ScriptWord[],
  placement: Placement,
  hearing: Hearing,
  strict: boolean,
  pacer: Pacer,
): Promise<Stretch[]> {
  const placed = await placeWords(words, placement, strict, pacer);
  const said = strict ? placed : dropUnheardEnds(placed, words, placement, hearing);
  const stretches: Stretch[] = [];
  await pacer.each([...said, undefined], (word, at) => {
    for (const extra of shareGap(said[at - 1], word, hearing)) stretches.push(extra);
    if (word) stretches.push(word);
  });
  await pacer.each(stretches, (stretch, at) => {
    if ('units' in stretch) {
      const frames = (letters = 0) => Math.round((letters * LETTER_SECONDS) / hearing.frameSeconds);
      // Stray letters that have joined the word are of the same sounds as its margins.
      const [first, last] = [stretch.units[0], stretch.units[stretch.units.length - 1]];
      const start = Math.min(stretch.start, first.start - frames(first.pronunciation.margins?.[0]));
      const end = Math.max(stretch.end, last.end + frames(last.pronunciation.margins?.[1]));
      stretch.start = Math.max(start, stretches[at - 1]?.end ?? 0);
      stretch.end = Math.min(end, stretches[at + 1]?.start ?? hearing.frames);
    }
    stretch.spelling = spellingOf(stretch, hearing);
    stretch.separator = hearing.separator(stretch.end, stretches[at + 1]?.start ?? Infinity);
  });
  return stretches;
}
