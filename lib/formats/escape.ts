/** Invisible, and enough to stop a reader from taking the characters around it for markup. */
export const WORD_JOINER = '\u2060';

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
};

/** Drops control characters, which end a file or a line early in some readers. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, '');
}

/** Anything but single spaces between words. */
const UNTIDY = /[^\S ]|\p{Cc}|^ | $| {2}/u;

export function singleLine(text: string): string {
  return UNTIDY.test(text) ? printable(text.replace(/\s+/g, ' ')).trim() : text;
}

/**
 * A cell that spreadsheets and CSV readers take for text. An apostrophe goes before what could
 * start a formula, and a cell with a double quote in it is quoted.
 */
export function escapeCell(text: string): string {
  const line = singleLine(text);
  const cell = /^'*[=+\-@＝＋－＠]/.test(line) ? `'${line}` : line;
  return cell.includes('"') ? `"${cell.replaceAll('"', '""')}"` : cell;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

/**
 * ASS has no escape for a backslash, so a word joiner parts it from what follows. `\{` is libass's
 * literal brace; the joiner after it keeps ffmpeg's converters from seeing `{\`, a style override.
 */
export function escapeAss(text: string): string {
  return text.replace(/[\\{]/g, (character) => `\\${character === '{' ? '{' : ''}${WORD_JOINER}`);
}

/** SRT has no escapes. Players read HTML tags in it, and those built on ffmpeg read ASS too. */
export function escapeSrt(text: string): string {
  return escapeAss(text).replace(/<|-(?=->)|&(?=#?\w+;)/g, `$&${WORD_JOINER}`);
}

/** Entities are all that WebVTT asks for. The joiners are for ffmpeg, which turns it into ASS. */
export function escapeVtt(text: string): string {
  return text.replace(
    /[&<>\\]|\{(?=\\)/g,
    (character) => ENTITIES[character] ?? character + WORD_JOINER,
  );
}
