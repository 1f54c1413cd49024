// The table of contents: EPUB 3's navigation document, or EPUB 2's NCX.
import { escapeHtml } from '../escape';
import { hasProperty, linkTo, type Package, resolveLink } from './package';
import { descendants, isElement, markup, XML_DECLARATION, type XmlElement } from './xml';

const NCX = 'application/x-dtbncx+xml';

export interface Heading {
  title: string;
  path: string;
  anchor: string;
  below: Heading[];
}

/** The book's own table, or if it has none, a list of its documents. */
export async function readContents(book: Package): Promise<Heading[]> {
  const present = book.items.filter(({ path }) => book.archive.has(path));
  const item =
    present.find((one) => hasProperty(one, 'nav')) ?? present.find(({ type }) => type === NCX);
  let headings: Heading[] = [];
  if (item) {
    const file = await book.archive.readXml(item.path);
    const headingsIn = (parent: XmlElement | undefined): Heading[] =>
      (parent?.children ?? []).filter(isElement).flatMap((element) => {
        const child = (name: string) =>
          element.children.filter(isElement).find((one) => one.name === name);
        const link = child('content')?.attributes.src ?? child('a')?.attributes.href;
        const below = headingsIn(element);
        if (link === undefined) return below;
        const target = resolveLink(item.path, link);
        return {
          title: file.textOf(child('navLabel') ?? child('a')) || target.path,
          ...target,
          below,
        };
      });
    const isContents = ({ attributes }: XmlElement) => /\btoc\b/.test(attributes['epub:type']);
    headings = headingsIn(
      file.find('navMap') ?? descendants(file.document, 'nav').find(isContents),
    );
  }
  if (headings.length > 0) return headings;
  return book.spine.map(({ path }) => ({ title: path, path, anchor: '', below: [] }));
}

/** A navigation document that is to lie at `path`. */
export function toNavigation(headings: Heading[], title: string, path: string): string {
  const list = (own: Heading[]): string => {
    const rows = own.map((heading) => {
      const anchor = heading.anchor && `#${encodeURIComponent(heading.anchor)}`;
      const href = linkTo(path, heading.path) + anchor;
      return markup(
        'li',
        {},
        markup('a', { href }, escapeHtml(heading.title)) + list(heading.below),
      );
    });
    return rows.length > 0 ? markup('ol', {}, `\n${rows.join('\n')}\n`) : '';
  };
  const head = markup('head', {}, markup('title', {}, escapeHtml(title)));
  const body = markup('body', {}, markup('nav', { 'epub:type': 'toc' }, list(headings)));
  const namespaces = {
    xmlns: 'http://www.w3.org/1999/xhtml',
    'xmlns:epub': 'http://www.idpf.org/2007/ops',
  };
  return `${XML_DECLARATION}<!DOCTYPE html>\n${markup('html', namespaces, head + body)}\n`;
}
