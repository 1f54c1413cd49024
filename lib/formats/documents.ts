import { mismatch, refusal } from '../core/errors';
import type { TextInput } from '../transcript/segment-types';
import { declaredLanguage } from './declared-language';
import { looksLikeLrc, parseLrc } from './lrc';
import { htmlToText, markdownToText } from './markup';
import { looksLikeSubtitles, parseSubtitles, type Subtitles } from './parse-subtitles';
import { parseWhisper } from './whisper';

/** A transcript file, taken apart. */
export interface SourceDocument {
  /** What to align: plain text, or segments where the file has times. */
  text: TextInput;
  /** For SRT, WebVTT and LRC. Pass it to a subtitle writer as `retime`. */
  subtitles?: Subtitles;
  /** The code of the language that JSON, WebVTT or HTML declares. Pass it on as `language`. */
  language?: string;
}

interface Reader {
  extensions: string[];
  /** Whether a file of any other name is of this kind. */
  fits?: (source: string) => boolean;
  read: (source: string, name: string) => Omit<SourceDocument, 'language'> & { language?: unknown };
}

const timed = (subtitles: Subtitles): SourceDocument => ({ text: subtitles.segments, subtitles });

const VTT_LANGUAGE = /^Language: *(\S+)/m;
const HTML_LANGUAGE = /<html\b[^<>]{0,1000}?[\s:]lang=["']?([\w-]+)/i;

const READERS: Reader[] = [
  {
    extensions: ['.srt', '.vtt'],
    fits: looksLikeSubtitles,
    read: (source, name) => {
      const subtitles = parseSubtitles(source, name);
      return { ...timed(subtitles), language: VTT_LANGUAGE.exec(subtitles.cues[0].before)?.[1] };
    },
  },
  {
    extensions: ['.lrc'],
    fits: looksLikeLrc,
    read: (source, name) => timed(parseLrc(source, name)),
  },
  { extensions: ['.md', '.markdown'], read: (source) => ({ text: markdownToText(source) }) },
  {
    extensions: ['.html', '.htm', '.xhtml'],
    fits: (source) =>
      /^\s*(?:<[?!][^>]*>\s*){0,9}<(?:!doctype html|html|head|body|p|div|h1)[\s>]/i.test(source),
    read: (source) => ({ text: htmlToText(source), language: HTML_LANGUAGE.exec(source)?.[1] }),
  },
  {
    extensions: ['.json', '.jsonl'],
    fits: (source) => /^\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:/.test(source),
    read: parseWhisper,
  },
];

/** Text files whose markup would be aligned as if it were words. */
const OTHER_DOCUMENTS = {
  'rich text (RTF)': /^\{\\rtf/,
  'ASS subtitles': /^\s*\[Script Info\]/,
  'a TextGrid': /^File type = "ooTextFile/,
  'XML that is not XHTML': /^\s*(?:<\?xml|<tt[\s>])/,
  'a PDF': /^%PDF-/,
};

/** In the order in which a corpus looks for them. */
export const DOCUMENT_EXTENSIONS = [
  '.txt',
  '.lab',
  ...READERS.flatMap(({ extensions }) => extensions),
];

/**
 * Reads a transcript as what it is: plain text, SRT, WebVTT, LRC, Markdown, HTML, XHTML or the JSON
 * of a Whisper. The extension of `name` tells which, or else the content does.
 */
export function parseDocument(content: string, name = 'text'): SourceDocument {
  if (typeof content !== 'string')
    throw mismatch('ERR_INVALID_ARGUMENT', 'content', 'the text of a file', content);
  if (typeof name !== 'string')
    throw mismatch('ERR_INVALID_ARGUMENT', 'name', "the file's name", name);
  const source = content.replace(/^\ufeff/, '');
  const reader =
    READERS.find(({ extensions }) => extensions.some((one) => name.toLowerCase().endsWith(one))) ??
    READERS.find(({ fits }) => fits?.(source));
  if (reader) {
    const { language: declared, ...document } = reader.read(source, name);
    const language = declaredLanguage(declared);
    return language ? { ...document, language } : document;
  }
  for (const [kind, signature] of Object.entries(OTHER_DOCUMENTS)) {
    if (!signature.test(source)) continue;
    const expected = 'plain text, SRT, WebVTT, LRC, Markdown, HTML or JSON';
    throw refusal('ERR_INVALID_FILE', name, `expected ${expected}, got ${kind}`);
  }
  return { text: source };
}
