import { CtcAlignError } from '../core/errors';

/** The part of an n2words language module that is used here. */
export interface NumberWords {
  toCardinal(value: string): string;
  toOrdinal(value: string): string;
}

/** Past the trillions, people read digit by digit. */
const MAX_CARDINAL_DIGITS = 15;
/** Where n2words does not have a language under its most populous region. */
const MODULES: Partial<Record<string, string>> = {
  ar: 'ar-SA',
  no: 'nb-NO',
  pt: 'pt-PT',
  sw: 'sw-KE',
};

const ROMAN = /^(C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})$/;
const ROMAN_VALUES: Record<string, number> = { I: 1, V: 5, X: 10, L: 50, C: 100 };

const modules = new Map<string, Promise<NumberWords | undefined>>();

async function importLanguage(locale: Intl.Locale): Promise<NumberWords | undefined> {
  const { language } = locale;
  // The region matters: Belgium says "septante" where France says "soixante-dix".
  const own = locale.maximize();
  const usual = new Intl.Locale(language).maximize();
  for (const name of [
    `${language}-${own.region}`,
    `${language}-${own.script}-${own.region}`,
    MODULES[language] ?? `${language}-${usual.region}`,
    `${language}-${usual.script}-${usual.region}`,
  ]) {
    try {
      return (await import(`n2words/${name}`)) as NumberWords;
    } catch (cause) {
      if (language !== 'en' || name !== 'en-US') continue;
      const message =
        'n2words, which reads numbers, could not be loaded; if this is a bundle, include that package whole';
      throw new CtcAlignError('ERR_MISSING_DEPENDENCY', message, { cause });
    }
  }
  // If English loads, the package is there and lacks this language, whose numbers are wildcards.
  await importLanguage(new Intl.Locale('en'));
  return undefined;
}

/** The number words of a language, if n2words has them. */
export function loadNumberWords(locale: Intl.Locale): Promise<NumberWords | undefined> {
  if (!modules.has(locale.baseName)) modules.set(locale.baseName, importLanguage(locale));
  return modules.get(locale.baseName)!;
}

/** The digits of an upper-case Roman numeral below 400, or undefined for any other word. */
export function romanToDigits(word: string): string | undefined {
  if (!ROMAN.test(word)) return undefined;
  const values = Array.from(word, (letter) => ROMAN_VALUES[letter]);
  return String(
    values.reduce((sum, value, i) => sum + (value < values[i + 1] ? -value : value), 0),
  );
}

/** Zeros on their own are read as "hundred", "o'clock" or not at all. */
function withoutZeros(groups: string[]): string[] {
  return groups.filter((group, index) => index === 0 || /[1-9]/.test(group));
}

/** A year or a code as people say it: 1984 as 19 and 84. */
function inPairs(group: string): string[] {
  return group.length === 3 || group.length === 4 ? [group.slice(0, -2), group.slice(-2)] : [group];
}

/** What English adds to the plain ways of saying a number. */
function englishVariants(phrase: string, digits: string, suffix: string): string[] {
  if (/^'?s$/.test(suffix)) return [`${phrase.replace(/y$/, 'ie')}s`];
  if (/(st|nd|rd|th)$/.test(phrase) && !/thousand$/.test(phrase)) return [phrase, `the ${phrase}`];
  if (/^one (hundred|thousand|\w+illion)/.test(phrase)) return [phrase, `a${phrase.slice(3)}`];
  if (/^zero /.test(phrase)) return [phrase, phrase.replaceAll('zero', 'oh')];
  if (/^([1-9][1-9]|\d\d?:)00$/.test(digits) && !phrase.includes(' ')) {
    return [phrase, `${phrase} ${digits.includes(':') ? "o'clock" : 'hundred'}`];
  }
  return [phrase];
}

/**
 * The likely ways to say "1984", "2nd", "13.60" or "3:30", each a list of words. Small words inside,
 * such as "and", "oh" and "pounds", may be missing: the search lets any speech come between words.
 */
export function sayNumber(number: string, words: NumberWords, language: string): string[][] {
  const [, digits, suffix] = /^(.*\d)?(.*)$/s.exec(number) as string[];
  const joined = digits?.replace(/(?<=[1-9]\d{0,2})[,.'](?=\d{3}(?!\d))/g, '') ?? '';
  const groups: string[] = joined.match(/\d+/g) ?? [];
  if (groups.length === 0) return [];
  const cardinals = (list: string[]) => list.map((group) => words.toCardinal(group)).join(' ');

  const ways = [() => cardinals([...groups.join('')])];
  if (groups.every((group) => group.length <= MAX_CARDINAL_DIGITS)) {
    ways.unshift(
      () => cardinals(withoutZeros(groups)),
      () => cardinals(withoutZeros(groups.flatMap(inPairs))),
    );
    const isDecimal = /^\d+[.,]\d+$/.test(digits);
    if (isDecimal) ways.push(() => words.toCardinal(digits.replace(',', '.')));
    // Long numbers are ordinals only where their ending says so.
    if (groups.length === 1 && (suffix !== '' || joined.length <= 3))
      ways.push(() => words.toOrdinal(joined));
  }
  const phrases = ways.flatMap((way) => {
    try {
      return language === 'en' ? englishVariants(way(), joined, suffix) : way();
    } catch {
      return []; // Zero has no ordinal, and some languages count only so far.
    }
  });
  return Array.from(new Set(phrases), (phrase) => phrase.split(/[\s,-]+/));
}
