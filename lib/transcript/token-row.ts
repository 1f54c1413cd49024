import type { Pacer } from '../core/pacer';
import { SCRIPT } from '../text/symbols';
import type { ScriptWord } from './script';

/** A text as one row of tokens, in which to look for what the model heard. */
export interface TokenRow {
  tokens: Int32Array;
  /** For each token, the index of its word. */
  wordOf: Uint32Array;
  /** For each word, and for the end of the text, how many tokens come before it. */
  firstToken: Uint32Array;
}

/** Takes each word in its likeliest pronunciation, without the parts that may be left unsaid. */
export async function layOutTokens(words: readonly ScriptWord[], pacer: Pacer): Promise<TokenRow> {
  const tokens: number[] = [];
  const wordOf: number[] = [];
  const firstToken = new Uint32Array(words.length + 1);
  await pacer.each(words, ({ spelling }, word) => {
    for (const { pronunciations, isOptional } of spelling.units) {
      if (isOptional) continue;
      for (const symbol of pronunciations[0].symbols) {
        if (symbol < SCRIPT.FIRST_LETTER) continue;
        tokens.push(symbol);
        wordOf.push(word);
      }
    }
    firstToken[word + 1] = tokens.length;
  });
  return { tokens: Int32Array.from(tokens), wordOf: Uint32Array.from(wordOf), firstToken };
}
