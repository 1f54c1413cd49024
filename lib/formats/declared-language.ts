import { readLanguage } from '../core/language';

/** OpenAI's API names a language in English, as in "german". */
function codeOfName(name: string): string | undefined {
  const names = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  return codes.find((code) => names.of(code)?.toLowerCase() === name.toLowerCase());
}

/** The language that a file says it is in, as a code. Files also say "auto", "und" or nothing. */
export function declaredLanguage(declared: unknown): string | undefined {
  if (typeof declared !== 'string' || /^(?:und|mul|zxx)\b/i.test(declared)) return undefined;
  if (/^[a-z]{4,}$/i.test(declared)) return codeOfName(declared);
  try {
    readLanguage(declared);
    return declared;
  } catch {
    return undefined;
  }
}
