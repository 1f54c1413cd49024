// An EPUB as one text, and the same book with media overlays.
import { bisect } from '../../core/bisect';
import { refusal } from '../../core/errors';
import { PARAGRAPH_SEPARATOR } from '../../text/sentences';
import { MAX_TEXT_LENGTH } from '../../transcript/align-text';
import type { TextRange } from '../../transcript/segments/text';
import { declaredLanguage } from '../declared-language';
import { timestamp, toMilliseconds } from '../times';
import { Archive } from './archive';
import { ContentDocument } from './content';
import { type Heading, readContents } from './contents';
import { type Clip, clipsIn, readSentences } from './narration';
import { hasProperty, type Item, linkTo, Package, XHTML } from './package';
import { upgradeContent, upgradePackage, withoutDtd } from './upgrade';
import { markup, prefixOf, XML_DECLARATION, type XmlFile } from './xml';

/** The class that a reading system gives to what is being read. */
const ACTIVE_CLASS = '-epub-media-overlay-active';
const HIGHLIGHT = `.${ACTIVE_CLASS} {\n  background-color: #ffe98a;\n  color: #000;\n}\n`;

/** An entry of the table of contents, and the text up to the next. */
export interface Chapter extends TextRange {
  title: string;
}

/** A file of one of the two kinds that every reading system plays. */
export interface Recording {
  file: string;
  type: 'audio/mpeg' | 'audio/mp4';
}

/** A clip, and the id of the span that it lights. */
type Cue = Clip & { id: string };

export class Book {
  private constructor(
    private readonly epub: Package,
    /** That of all its documents, in reading order. */
    readonly text: string,
    readonly chapters: Chapter[],
    private readonly ranges: ReadonlyMap<Item, TextRange>,
  ) {}

  /** Opens an EPUB 2 or 3. Close it afterwards. */
  static async open(path: string): Promise<Book> {
    const archive = await Archive.open(path);
    try {
      return await Book.read(await Package.read(archive));
    } catch (error) {
      archive.close();
      throw error;
    }
  }

  private static async read(epub: Package): Promise<Book> {
    const { archive } = epub;
    if (epub.items.some(({ element }) => 'media-overlay' in element.attributes)) {
      const problem = 'it has media overlays already. Use the book without them';
      throw refusal('ERR_INVALID_FILE', archive.path, problem);
    }
    let text = '';
    const ranges = new Map<Item, TextRange>();
    const offsets = new Map<string, number>();
    for (const item of epub.spine.filter((one) => !hasProperty(one, 'nav'))) {
      const file = await archive.readXml(item.path);
      const body = file.find('body');
      if (
        !body ||
        !file.source.endsWith('>', body.end) ||
        !/html\s*>/.test(file.source.slice(body.end))
      )
        throw archive.damaged(`${item.path} is not a whole page`);
      const content = new ContentDocument(file);
      ranges.set(item, { charStart: text.length, charEnd: text.length + content.text.length });
      offsets.set(`${item.path}#`, text.length);
      for (const [id, at] of content.anchors) offsets.set(`${item.path}#${id}`, text.length + at);
      text += content.text + PARAGRAPH_SEPARATOR;
      if (text.length > MAX_TEXT_LENGTH) {
        const problem = `expected at most ${MAX_TEXT_LENGTH} characters of text`;
        throw refusal('ERR_LIMIT_EXCEEDED', archive.path, problem);
      }
    }
    if (text.trim() === '') throw refusal('ERR_INVALID_TEXT', archive.path, 'the book has no text');

    const flatten = (heading: Heading): Heading[] => [heading, ...heading.below.flatMap(flatten)];
    const starts = (await readContents(epub))
      .flatMap(flatten)
      .flatMap(({ title, path, anchor }) => {
        const charStart = offsets.get(`${path}#${anchor}`) ?? offsets.get(`${path}#`);
        return charStart === undefined ? [] : { title, charStart };
      })
      .sort((a, b) => a.charStart - b.charStart);
    if (starts[0]?.charStart !== 0) starts.unshift({ title: '(front matter)', charStart: 0 });
    const chapters = starts.map((start, at) => ({
      ...start,
      charEnd: starts[at + 1]?.charStart ?? text.length,
    }));
    return new Book(epub, text, chapters, ranges);
  }

  /** The language that the book declares. */
  get language(): string | undefined {
    return declaredLanguage(this.epub.file.textOf(this.epub.file.find('language')));
  }

  /** Writes the book with its narration, once. `words` is what `narrate` gave. */
  async writeReadAlong(
    path: string,
    words: readonly Clip[],
    recordings: readonly Recording[],
    level: 'word' | 'sentence',
  ): Promise<void> {
    const { epub } = this;
    const { isVersion2 } = epub;
    if (isVersion2) await upgradePackage(epub);
    const audioPaths = new Map<number, string>();
    for (const recording of new Set(words.map((word) => word.recording))) {
      const { file, type } = recordings[recording];
      const name = `audio${audioPaths.size + 1}.${type === 'audio/mpeg' ? 'mp3' : 'm4a'}`;
      audioPaths.set(recording, epub.pathOf(name));
      epub.add(epub.pathOf(name), type, { file });
    }
    const stylePath = epub.pathOf('highlight.css');
    epub.add(stylePath, 'text/css', HIGHLIGHT);

    let milliseconds = 0;
    for (const [number, item] of epub.items.entries()) {
      const own = this.wordsOf(item, words);
      const isUpgraded = isVersion2 && item.type === XHTML && epub.archive.has(item.path);
      if (own.length === 0 && !isUpgraded) continue;
      const file = await epub.archive.readXml(item.path);
      if (own.length > 0) {
        const cues = addSpans(new ContentDocument(file), own, level, epub.prefix);
        linkStyle(file, linkTo(item.path, stylePath));
        milliseconds += this.addOverlay(item, epub.pathOf(`text${number}.smil`), cues, audioPaths);
      }
      if (isUpgraded) upgradeContent(epub, item, file);
      epub.changes.set(item.path, isUpgraded ? withoutDtd(file.toString()) : file.toString());
    }
    epub.addMeta('media:duration', timestamp(milliseconds / 1000, '.'));
    epub.addMeta('media:active-class', ACTIVE_CLASS);
    await epub.write(path);
  }

  close(): void {
    this.epub.archive.close();
  }

  /** With offsets in the item's own text. */
  private wordsOf(item: Item, words: readonly Clip[]): Clip[] {
    const range = this.ranges.get(item);
    if (!range) return [];
    return clipsIn(words, range).map((word) => ({
      ...word,
      charStart: word.charStart - range.charStart,
      charEnd: word.charEnd - range.charStart,
    }));
  }

  /** Returns the milliseconds that it plays. */
  private addOverlay(
    item: Item,
    path: string,
    cues: Cue[],
    audioPaths: Map<number, string>,
  ): number {
    const page = linkTo(path, item.path);
    let milliseconds = 0;
    const pars = cues.map(({ id, recording, start, end }) => {
      milliseconds += toMilliseconds(end) - toMilliseconds(start);
      const audio = markup('audio', {
        src: linkTo(path, audioPaths.get(recording)!),
        clipBegin: timestamp(start, '.'),
        clipEnd: timestamp(end, '.'),
      });
      return `${markup('par', {}, markup('text', { src: `${page}#${id}` }) + audio)}\n`;
    });
    const root = { xmlns: 'http://www.w3.org/ns/SMIL', version: '3.0' };
    const body = markup('body', {}, `\n${pars.join('')}`);
    const smil = `${XML_DECLARATION}${markup('smil', root, body)}\n`;
    const id = this.epub.add(path, 'application/smil+xml', smil);
    this.epub.file.change(item.element, { 'media-overlay': id });
    this.epub.addMeta('media:duration', timestamp(milliseconds / 1000, '.'), id);
    return milliseconds;
  }
}

/** Puts each word or sentence that is read in a span, or in several where it crosses a tag. */
function addSpans(
  content: ContentDocument,
  words: readonly Clip[],
  level: 'word' | 'sentence',
  prefix: string,
): Cue[] {
  const cues: Cue[] = [];
  let count = 0;
  for (const range of level === 'word' ? words : readSentences(content.text, words)) {
    const fragments = content.fragmentsOf(range);
    const own = clipsIn(words, range);
    // Where a tag cuts a word, the parts share its time by their letters.
    const letters = (from: number, to: number) =>
      content.text.slice(from, to).replace(/[^\p{L}\p{N}]/gu, '').length;
    const timeAt = (offset: number): number => {
      const word = own[bisect(own.length - 1, (at) => own[at].charEnd <= offset)];
      const share = letters(word.charStart, offset) / (letters(word.charStart, word.charEnd) || 1);
      return share >= 1 ? word.end : word.start + share * (word.end - word.start);
    };
    for (const [at, fragment] of fragments.entries()) {
      const start = at === 0 ? own[0].start : timeAt(fragment.charStart);
      const next = fragments[at + 1];
      const end = next ? timeAt(next.charStart) : own[own.length - 1].end;
      if (toMilliseconds(end) <= toMilliseconds(start)) continue;
      let id;
      do id = `${prefix}-${++count}`;
      while (content.anchors.has(id));
      content.wrap(fragment, id);
      cues.push({ ...own[0], id, start, end });
    }
  }
  return cues;
}

function linkStyle(file: XmlFile, href: string): void {
  const head = file.find('head');
  const attributes = { rel: 'stylesheet', type: 'text/css', href };
  if (head) file.append(head, markup(`${prefixOf(head)}link`, attributes));
}
