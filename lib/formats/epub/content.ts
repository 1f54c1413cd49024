// A content document: its text as a reader would say it, and the way back into its markup.
import { decodeHTMLStrict } from 'entities';
import { bisect } from '../../core/bisect';
import { PARAGRAPH_SEPARATOR } from '../../text/sentences';
import type { TextRange } from '../../transcript/segments/text';
import { BLOCKS, isUnsaid, LINE_SEPARATOR } from '../markup';
import { type Extent, isElement, prefixOf, type XmlElement, type XmlFile } from './xml';

/** No span may hold these, beside the blocks. */
const STRUCTURAL = new Set('col colgroup menu rb rp rt rtc tbody tfoot thead'.split(' '));
/** No span may stand in these. */
const OPAQUE = new Set(['math', 'textarea', 'datalist']);
/** Of the gaps between two pieces of text, the widest is the one that counts. */
const GAPS = ['', ' ', LINE_SEPARATOR, PARAGRAPH_SEPARATOR];
const PIECE = /([ \t\r\n]+)|(&#?[\w.-]+;)|&?[^ \t\r\n&]*/g;

/** An element or a run of text, and what it holds of the document's text. */
interface Part extends TextRange {
  node: XmlElement | Extent;
  parts: Part[];
  fitsInSpan: boolean;
}

/** Neighbouring nodes that one span can hold. */
export interface Fragment extends TextRange, Extent {
  parent: XmlElement;
}

export class ContentDocument {
  readonly text: string;
  /** Where in the text each element with an id begins. */
  readonly anchors = new Map<string, number>();
  /** For each code unit of the text, where its character or entity lies in the source. */
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private readonly pieces: string[] = [];
  private gap = '';
  private readonly body: Part | undefined;

  constructor(readonly file: XmlFile) {
    const body = file.find('body');
    this.body = body && this.read(body, '', true);
    this.text = this.pieces.splice(0).join('');
  }

  /** The fewest fragments that hold a range. There are several where it ends inside an element. */
  fragmentsOf({ charStart, charEnd }: TextRange): Fragment[] {
    const fragments: Fragment[] = [];
    const cover = ({ node: parent, parts }: Part): void => {
      let open: Fragment | undefined;
      const first = bisect(parts.length, (at) => parts[at].charEnd <= charStart);
      for (let at = first; parts[at]?.charStart < charEnd; at++) {
        const part = parts[at];
        const [from, to] = [Math.max(part.charStart, charStart), Math.min(part.charEnd, charEnd)];
        if (from === to && part.fitsInSpan) continue;
        let extent: Extent = part.node;
        if (!isElement(part.node)) extent = { start: this.starts[from], end: this.ends[to - 1] };
        else {
          const isCut = to - from < part.charEnd - part.charStart;
          const holdsAll = to - from === charEnd - charStart;
          if (!part.fitsInSpan || isCut || holdsAll) {
            open = undefined;
            cover(part);
            continue;
          }
        }
        const { start, end } = extent;
        if (open) [open.charEnd, open.end] = [to, end];
        else {
          open = { charStart: from, charEnd: to, start, end, parent: parent as XmlElement };
          fragments.push(open);
        }
      }
    };
    if (this.body) cover(this.body);
    return fragments;
  }

  /** Puts a fragment in a span. Call it in the order of the text. */
  wrap({ start, end, parent }: Fragment, id: string): void {
    const span = `${prefixOf(parent)}span`;
    this.file.insert(start, `<${span} id="${id}">`);
    this.file.insert(end, `</${span}>`);
  }

  private read(node: XmlElement | Extent, parentName: string, isSaid: boolean): Part {
    const before = this.starts.length;
    let [parts, fitsInSpan]: [Part[], boolean] = [[], true];
    if (isElement(node)) {
      const { name, attributes, children } = node;
      if (attributes.id) this.anchors.set(attributes.id, before);
      isSaid &&= !OPAQUE.has(name) && !isUnsaid(name, attributes, parentName);
      const isBlock = BLOCKS.has(name);
      if (isSaid && name === 'br') this.addGap(LINE_SEPARATOR);
      if (isSaid && isBlock) this.addGap(PARAGRAPH_SEPARATOR);
      parts = children.map((child) => this.read(child, name, isSaid));
      if (isSaid && isBlock) this.addGap(PARAGRAPH_SEPARATOR);
      const holdsPhrases = name === 'ruby' || parts.every((part) => part.fitsInSpan);
      fitsInSpan = holdsPhrases && !isBlock && !STRUCTURAL.has(name);
    } else if (isSaid) this.readText(node);
    const charEnd = this.starts.length;
    // The gap before its first character is not its own.
    const charStart = charEnd > before && this.starts[before] < 0 ? before + 1 : before;
    return { node, parts, fitsInSpan, charStart, charEnd };
  }

  private readText({ start, end }: Extent): void {
    for (const match of this.file.source.slice(start, end).matchAll(PIECE)) {
      const [raw, space, entity] = match;
      if (space) this.addGap(' ');
      if (space || !raw) continue;
      if (this.gap && this.starts.length > 0) {
        this.pieces.push(this.gap);
        this.starts.push(-1);
        this.ends.push(-1);
      }
      this.gap = '';
      const piece = entity ? decodeHTMLStrict(raw) : raw;
      this.pieces.push(piece);
      for (let unit = 0; unit < piece.length; unit++) {
        this.starts.push(start + match.index + (entity ? 0 : unit));
        this.ends.push(start + match.index + (entity ? raw.length : unit + 1));
      }
    }
  }

  private addGap(gap: string): void {
    if (gap === LINE_SEPARATOR && this.gap === gap) this.gap = PARAGRAPH_SEPARATOR;
    else if (GAPS.indexOf(gap) > GAPS.indexOf(this.gap)) this.gap = gap;
  }
}
