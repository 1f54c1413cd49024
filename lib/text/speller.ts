import { EXPANSIONS } from './abbreviations';
import type { Alphabet } from './alphabet';
import { Names } from './names';
import { loadNumberWords, type NumberWords, romanToDigits, sayNumber } from './numbers';
import { LetterSpeller, type Pronunciation, wildcard } from './pronunciations';
import { type Respell, respellerOf } from './respelling';
import { loadPinyin, loadTransliterator, type ReadInContext, type Transliterate } from './romanize';
import { isAddress, type Run, splitRuns } from './runs';
import { SCRIPT } from './symbols';
import type { Romanizer } from './types';
import { graphemes } from './words';

const { ANY_LETTER, ANYTHING, MAX_PRONUNCIATIONS, MAX_PRONUNCIATION_TOKENS } = SCRIPT;

/** A part of a word that the search places as a whole: "COVID-19" has two. */
export interface Unit {
  /** Its characters are `characters.slice(first, end)` of its word. */
  first: number;
  end: number;
  /** As it is written. */
  text: string;
  /** The likeliest comes first. */
  pronunciations: Pronunciation[];
  /** Whether it may be left unsaid at no cost, as a sign often is. */
  isOptional: boolean;
}

/** A word, split and spelled. Its totals spare a long text a walk through each word's units. */
export class Spelling {
  readonly unitCount: number;
  readonly pronunciationCount: number = 0;
  /** Of all its pronunciations together. */
  readonly tokenCount: number = 0;
  /** The tokens of the likeliest way to say it, without what may be left unsaid. */
  readonly saidTokens: number = 0;
  /** The offsets in the word between which its units lie. */
  readonly saidStart: number;
  readonly saidEnd: number;

  constructor(
    readonly characters: string[],
    /** In the order in which they are said. */
    readonly units: Unit[],
  ) {
    this.unitCount = units.length;
    for (const { pronunciations, isOptional } of units) {
      this.pronunciationCount += pronunciations.length;
      for (const { symbols } of pronunciations) this.tokenCount += symbols.length;
      if (!isOptional) this.saidTokens += pronunciations[0].symbols.length;
    }
    const offsetOf = (end = 0) =>
      characters.reduce((sum, { length }, at) => (at < end ? sum + length : sum), 0);
    this.saidStart = offsetOf(units[0]?.first);
    this.saidEnd = offsetOf(units.at(-1)?.end);
  }
}

/** What a word's surroundings say about it. */
export interface Context {
  previous: string;
  endsLine: boolean;
}

const ANY_SPEECH: Pronunciation = { symbols: [ANY_LETTER, ANYTHING], spelling: undefined };
const ANY_NAME: Pronunciation = { symbols: [ANYTHING], spelling: undefined };

const NOT_LATIN = /(?![\p{sc=Latin}ʼ])\p{L}/u;
const NUMERIC = /\p{N}|\b[IVXLC]{2,}\b|\bI[.:]?$/mu;
const CAPITALS = /^(\p{Lu}{1,6})(['’]?s)?$/u;
const NO_VOWEL = /^([b-df-hj-np-tv-xz]{1,6})(['’]s)?$/i;
const AMOUNT = /(\p{Sc})[\d.,]*\d$/u;

/** Turns words into units and their pronunciations. Each distinct word is worked out once. */
export class Speller {
  private readonly spellings = new Map<string, Spelling>();
  /** Letters that are said alike whatever marks stand around them. */
  private readonly plainRuns = new Map<string, Pronunciation[]>();
  private readonly phraseWords = new Map<string, Pronunciation | undefined>();
  private readonly letters: LetterSpeller;
  private readonly respell: Respell | undefined;
  private usesLatin: boolean | undefined;

  private constructor(
    private readonly alphabet: Alphabet,
    private readonly locale: Intl.Locale,
    private readonly libraries: {
      transliterate: Transliterate;
      numberWords: NumberWords | undefined;
      pinyin: ReadInContext | undefined;
    },
    /** In a text that is all capitals, they are no sign of initials. */
    private readonly hasLowerCase: boolean,
    romanize: Romanizer | undefined,
  ) {
    const byCaller = romanize && ((word: string) => romanize(word, locale.language));
    this.letters = new LetterSpeller(alphabet, libraries.transliterate, byCaller, libraries.pinyin);
    this.respell = alphabet.isPlainLatin ? respellerOf(locale.language) : undefined;
  }

  /** Loads only the libraries that `text` needs. */
  static async load(text: string, alphabet: Alphabet, locale: Intl.Locale, romanize?: Romanizer) {
    const [transliterate, pinyin, numberWords] = await Promise.all([
      loadTransliterator(text, locale.language),
      loadPinyin(text, locale.language),
      NUMERIC.test(text) ? loadNumberWords(locale) : undefined,
    ]);
    return new Speller(
      alphabet,
      locale,
      { transliterate, numberWords, pinyin },
      /\p{Ll}/u.test(text),
      romanize,
    );
  }

  spell(word: string, { previous, endsLine }: Context): Spelling {
    const last = previous.charCodeAt(previous.length - 1);
    const followsNumber = last >= 48 && last <= 57;
    const currency = followsNumber ? AMOUNT.exec(previous.slice(-40))?.[1] : undefined;
    // A lone "I" is a numeral only at the end of a line, as in a heading.
    const isNumeral = endsLine && /^I[.:]?$/.test(word);
    const key =
      followsNumber || isNumeral ? `${word} ${followsNumber} ${currency} ${isNumeral}` : word;
    let spelling = this.spellings.get(key);
    if (spelling) return spelling;

    const characters = graphemes(word);
    const runs = splitRuns(word, characters, followsNumber);
    const units: Unit[] = [];
    for (const run of this.inSpokenOrder(runs, currency)) {
      const { first, end, text, kind } = run;
      const isPlain = kind === 'letters' && !isNumeral && !isAddress(word);
      const pronunciations =
        (isPlain && this.plainRuns.get(text)) ||
        this.pronounce(run, characters.slice(first, end), word, isNumeral)
          .slice(-MAX_PRONUNCIATIONS)
          .map((one) => (one.symbols.length > MAX_PRONUNCIATION_TOKENS ? ANY_SPEECH : one));
      if (isPlain) this.plainRuns.set(text, pronunciations);
      if (pronunciations.length > 0)
        units.push({ first, end, text, pronunciations, isOptional: kind === 'sign' });
    }
    this.spellings.set(key, (spelling = new Spelling(characters, units)));
    return spelling;
  }

  private get names(): Names {
    return Names.of(this.locale);
  }

  /** A currency sign is said after its amount: after the "5" of "$5", or the "million" that follows. */
  private inSpokenOrder(runs: Run[], currency: string | undefined): Run[] {
    const signAfter = ({ end }: Run, text: string): Run => ({
      kind: 'sign',
      first: end,
      end,
      text,
    });
    if (currency && runs.length > 0 && this.names.isScale(runs[0].text)) {
      return runs.toSpliced(1, 0, signAfter(runs[0], currency));
    }
    for (let at = runs.length - 2; at >= 0; at--) {
      if (runs[at + 1].kind !== 'number' || !/^\p{Sc}$/u.test(runs[at].text)) continue;
      const last = runs[at + 2]?.kind === 'unit' ? at + 2 : at + 1;
      runs.splice(last + 1, 0, signAfter(runs[last], runs[at].text));
      runs.splice(at, 1);
    }
    return runs;
  }

  private pronounce(
    { kind, text }: Run,
    characters: string[],
    word: string,
    isNumeral: boolean,
  ): Pronunciation[] {
    if (kind === 'number') return this.pronounceNumber(characters);
    if (kind === 'sign') return [...this.phrases(this.names.ofSign(text)), ANY_NAME];
    const letters = kind === 'unit' ? characters.filter((one) => /\p{L}/u.test(one)) : characters;
    const written = this.letters.read(letters);
    if (!written) return [];
    if (written.spelling === undefined) return [written, ANY_SPEECH];
    const all = [written, ...this.otherWays(text, word, isNumeral)];
    if (kind === 'unit') all.push(...this.phrases(this.names.ofUnit(text)));
    const respelled = this.respell && this.letters.read(letters, this.respell);
    if (respelled && respelled.spelling !== written.spelling) all.unshift(respelled);
    // Neither a word in a foreign script nor a unit stuck to its number is sure to be said as spelled.
    const isForeign =
      NOT_LATIN.test(text) && (this.usesLatin ??= this.locale.maximize().script === 'Latn');
    return isForeign || (kind === 'unit' && /\d/.test(word))
      ? [...all, ...this.wildcards(letters)]
      : all;
  }

  /** As a Roman numeral, an abbreviation or initials. */
  private otherWays(text: string, word: string, isNumeral: boolean): Pronunciation[] {
    const numeral = text.length > 1 || isNumeral ? romanToDigits(text) : undefined;
    const expansions = this.locale.language === 'en' && EXPANSIONS.get(text.toLowerCase());
    if (expansions) return this.phrases(expansions);
    const [, initials, ending = ''] =
      (this.hasLowerCase && CAPITALS.exec(text)) ||
      NO_VOWEL.exec(text) ||
      (isAddress(word) && /^(\p{L}{1,3})$/u.exec(text)) ||
      [];
    const ways = numeral ? this.sayAloud(numeral) : [];
    if (!initials || /^[AIOai]$/.test(initials)) return ways;
    // Models write some letters as they are, and others by name.
    const letters = [...initials];
    const names = letters.map((letter) => this.names.ofLetter(letter));
    const [words, named] = [letters, names].map((parts) => parts.with(-1, parts.at(-1) + ending));
    const placeInName = (at: number) => {
      const place = names[at].indexOf(letters[at].toLowerCase());
      return place < 0 ? names[at].length - 1 : place;
    };
    const last = letters.length - 1;
    const after = ending ? 0 : names[last].length - 1 - placeInName(last);
    const margins: [number, number] = [placeInName(0), after];
    const spelling = named.join('');
    return [
      ...ways,
      ...this.join(words).map((one) => ({ ...one, spelling, margins })),
      ...this.join(named).map((one) => ({ ...one, words })),
    ];
  }

  private pronounceNumber(characters: string[]): Pronunciation[] {
    const { transliterate } = this.libraries;
    const number = characters.map((c) => (c <= '~' ? c : (transliterate(c) ?? c))).join('');
    const sounding = characters.filter((character) => /[\p{L}\p{N}]/u.test(character));
    // A model with digits among its tokens may write the number as the text does.
    const hasDigits = this.alphabet.canSpell(this.alphabet.fold(sounding.join('')));
    return [
      ...(hasDigits ? this.join([sounding.join('')]) : []),
      ...this.sayAloud(number),
      ...this.wildcards(sounding),
    ];
  }

  private sayAloud(number: string): Pronunciation[] {
    const { numberWords } = this.libraries;
    return numberWords
      ? sayNumber(number, numberWords, this.locale.language).flatMap((words) => this.join(words))
      : [];
  }

  private phrases(phrases: readonly string[]): Pronunciation[] {
    return [...new Set(phrases)].flatMap((phrase) => this.join(phrase.split(' ')));
  }

  /** Words with any speech between them, or nothing if one of them cannot be spelled. */
  private join(words: string[]): Pronunciation[] {
    const written = this.joinSpelled(words, undefined);
    const respelled = this.respell && this.joinSpelled(words, this.respell);
    return [respelled?.spelling === written?.spelling ? undefined : respelled, written].filter(
      (one) => one !== undefined,
    );
  }

  private joinSpelled(words: string[], respell: Respell | undefined): Pronunciation | undefined {
    const symbols: number[] = [];
    let spelling = '';
    for (const word of words) {
      const key = respell ? ` ${word}` : word;
      if (!this.phraseWords.has(key))
        this.phraseWords.set(key, this.letters.read(graphemes(word.replaceAll(' ', '')), respell));
      const part = this.phraseWords.get(key);
      if (part?.spelling === undefined) return undefined;
      if (symbols.length > 0) symbols.push(ANYTHING);
      symbols.push(...part.symbols);
      spelling += part.spelling;
    }
    return { symbols, spelling, words };
  }

  /** Speech of about the length that the characters suggest, or too short for that. */
  private wildcards(characters: string[]): Pronunciation[] {
    const sized = wildcard(characters, this.alphabet.lettersPerToken);
    return sized.symbols.length > ANY_SPEECH.symbols.length ? [sized, ANY_SPEECH] : [sized];
  }
}
