// A model that knows only English writes other languages as English would: German "schön" comes
// out like "shun". These rules bring a language's spelling nearer to that. They see one word in
// lower case, after other scripts have been romanized.

export type Respell = (word: string) => string;

/**
 * Rules are `pattern>replacement`. At each place in a word the first that matches applies. V stands
 * for a vowel, and E for one that softens a C or a G.
 */
const RULES: Partial<Record<string, string>> = {
  de: `tsch>ch sch>sh ^s(?=[pt])>sh chs>x (?<=[aou])ch>h ^ch>k ch>sh [ea][iy]>i ie>ee eu|äu>oy au>ow
       (?<=V)h(?!V)> tion>tsion qu>kv v>f w>v ^z>s t?z>ts j>y ä>e ö>u ü>i d$>t ig$>ish g$>k b$>p er$>a`,
  nl: `sch>sk ch>h (?<!n)g>h ij|ei>ay oe>oo ui|ou|au>ow ie>ee eu>u aa>a oo>o ee>ay j>y w>v ^v>f d$>t en$>a`,
  es: `ch>ch h> ll>y ñ>ny qu>k gu(?=E)>g g(?=E)>h j>h c(?=E)>s z>s v>b rr>r ^y$>e u[eé]>we`,
  pt: `ch|x>sh lh>ly nh>ny h> qu(?=E)>k gu(?=E)>g g(?=E)>j c(?=E)|ç>s ão|am$>ow õe>oin m$>n ^r|rr>h
       o(?=s?$)>u e(?=s?$)>i ou>o`,
  it: `sci(?=V)|sc(?=E)>sh c?ch>k gh>g h> c?ci(?=V)|c?c(?=E)>ch g?gi(?=V)|g?g(?=E)>j gn>ny gli>ly zz?>ts`,
  fr: `^est?$|^et$>e ^y$>e (?<=..)e[rz]$>e (?<=Vn?[^aeiou]{1,2})es?$> (?<=..)(?:[ptd]s|[stdxp])$> aient$>e
       e?au>o oi>wa o[uùû]>oo e[nm](?![aeiouyénm])>on a[nm](?![aeiouyénm])>on [ae]?in(?![aeiouyén])>an [ae]i>e
       eu|œu>u (?<=V)ill?(?=V|$)>y ch>sh ph>f h> qu>k gn>ny gu(?=E)>g g(?=E)>j c(?=E)|ç>s tion>sion
       (?<=V)s(?=V)>z`,
  ru: `shch>sh kh>h zh>sh ogo$>ova ego$>eva [iy]y$>i tsya$>tsa v$>f d$>t`,
  pl: `szcz>sh sz|rz|ż|ś|si(?=V)>sh cz|ć|ci(?=V)>ch ch>h c>ts w>v ł>w j>y ó>oo ą>on ę>en`,
  tr: `c>j ç>ch ş>sh ğ> ı>u`,
  zh: `zh>j x>sh q>ch ch>ch c>ts z>ds ian>ien ui>way iu>io ao>ow ou>o ei>ay ai>i uo>o ng>n
       (?<=[zcs]h|r)i>er yi>i yu(?![ae])>you`,
  ja: `ou|oo>o uu>u ei>e (?<=[sk])u$> kk>k tt>t ai>i`,
};
RULES.uk = RULES.bg = RULES.ru;

function compile(rules: string): Respell {
  const pairs = rules.split(/\s+/).map((rule) => rule.split('>'));
  const patterns = pairs.map(([pattern]) =>
    pattern.replaceAll('V', '[aeiouyà-æè-ïò-öù-ü]').replaceAll('E', '[eiyè-ï]'),
  );
  const anyRule = new RegExp(patterns.map((pattern) => `(${pattern})`).join('|'), 'gu');
  return (word) =>
    word.replace(
      anyRule,
      (_, ...groups: unknown[]) => pairs[groups.findIndex((group) => group !== undefined)][1],
    );
}

/** Undefined for a language with no rules, whose words are searched as they are written. */
export function respellerOf(language: string): Respell | undefined {
  const rules = RULES[language];
  return rules === undefined ? undefined : compile(rules);
}
