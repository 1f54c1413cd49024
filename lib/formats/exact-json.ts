// JSON whose long whole numbers, such as ids, keep every digit. In memory they are bigints.
import { parseJson } from '../core/json';

/** A string, which must be passed over whole, or a number. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g;
/** Doubles hold every number of fewer digits. No id has more, and bigints are slow to read. */
const LONG_WHOLE_NUMBER = /^-?[1-9]\d{15,99}$/;

/** As `parseJson`. A long number passes through it as a string, behind a tag that no text has. */
export function parseExactJson(source: string, place: string): unknown {
  if (!/(?<![\d.])\d{16}/.test(source)) return parseJson(source, place);
  const tag = crypto.randomUUID();
  const tagged = source.replace(STRING_OR_NUMBER, (token) =>
    LONG_WHOLE_NUMBER.test(token) && !Number.isSafeInteger(Number(token))
      ? `"${tag}${token}"`
      : token,
  );
  const root = [parseJson(tagged, place)];
  const holders: object[] = [root];
  for (const holder of holders as Record<string, unknown>[]) {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === 'object' && value !== null) holders.push(value);
      else if (typeof value === 'string' && value.startsWith(tag))
        holder[key] = BigInt(value.slice(tag.length));
    }
  }
  return root[0];
}

/** As `JSON.stringify`, which refuses bigints. They pass through it behind a tag, as above. */
export function toExactJson(value: unknown): string {
  let tag: string | undefined;
  const json = JSON.stringify(value, (_, item: unknown) =>
    typeof item === 'bigint' ? `${(tag ??= crypto.randomUUID())}${item}` : item,
  );
  return tag ? json.replace(new RegExp(`"${tag}(-?\\d+)"`, 'g'), '$1') : json;
}
