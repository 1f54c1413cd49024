import { types } from 'node:util';
import { mismatch, refusal } from '../core/errors';
import type { TimeRange, Transcript, Word } from '../transcript/types';
import { escapeHtml, printable, singleLine } from './escape';
import { DOUBTFUL_BELOW, MARKS, type Mark } from './page-marks';
import { readName } from './tables';
import { clock, isTimed } from './times';
import { checkArguments, durationOf, isMissing, lineSplitter, wordsBySentence } from './transcript';

/** Options of `toHtml`. */
export interface HtmlOptions {
  /** The bytes of an audio file that browsers play. Without them, the page asks for the file. */
  audio?: Uint8Array | undefined;
  /** The page's title. */
  name?: string | undefined;
}

type Span = TimeRange & { heard?: string | null };

/** In base64 this is two thirds of the longest string that V8 allows. */
export const MAX_PAGE_AUDIO_BYTES = 256 * 2 ** 20;
/** A browser lays out a section only when it comes into view. */
const ROWS_IN_SECTION = 20;
/** Of what was heard in extra speech, the text shows this much. The rest is shown on a click. */
const MAX_HEARD_CHARACTERS = 120;
/** The page loads nothing from anywhere. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; media-src blob:; img-src data:";

/** Throws if a file of this size is too large to put in a page. */
export function checkPageAudioSize(bytes: number, name: string): void {
  if (bytes <= MAX_PAGE_AUDIO_BYTES) return;
  const problem = `expected at most ${MAX_PAGE_AUDIO_BYTES} bytes to put in a page, got ${bytes}`;
  throw refusal('ERR_LIMIT_EXCEEDED', name, `${problem}. Give it an MP3 copy`);
}

function encodeAudio(audio: Uint8Array = new Uint8Array()): string {
  if (!types.isUint8Array(audio)) {
    throw mismatch('ERR_INVALID_ARGUMENT', 'audio', 'the bytes of an audio file', audio);
  }
  checkPageAudioSize(audio.length, 'audio');
  return Buffer.from(audio.buffer, audio.byteOffset, audio.length).toString('base64');
}

function markOf(word: Word): Mark | undefined {
  if (!isTimed(word)) return isMissing(word) ? 'unspoken' : undefined;
  if (word.status === 'estimated') return 'estimated';
  return word.confidence < DOUBTFUL_BELOW ? 'doubtful' : undefined;
}

function timeAttributes({ start, end }: Span): string {
  return `data-start="${start.toFixed(3)}" data-end="${end.toFixed(3)}"`;
}

/** Transcripts that were stored by version 0.1 do not say what was heard. */
function heardAttribute({ heard }: { heard?: string | null; start: number | null }): string {
  return typeof heard === 'string' ? ` data-heard="${escapeHtml(singleLine(heard))}"` : '';
}

function wordHtml(word: Word): string {
  const mark = markOf(word);
  const times = isTimed(word)
    ? ` ${timeAttributes(word)} data-confidence="${word.confidence.toFixed(2)}"`
    : '';
  const text = escapeHtml(printable(word.text));
  // As buttons, the marks are announced, and a screen reader can go from one to the next.
  const kind = mark
    ? `class="word ${mark}" role="button" tabindex="-1" aria-label="${text}, ${mark}"`
    : 'class="word"';
  return `<span ${kind}${times}${heardAttribute(word)}>${text}</span>`;
}

function extraHtml(span: Span): string {
  const heard = [...singleLine(span.heard ?? '')];
  const shown =
    heard.slice(0, MAX_HEARD_CHARACTERS).join('') +
    (heard.length > MAX_HEARD_CHARACTERS ? '…' : '');
  const label = `${(span.end - span.start).toFixed(1)} s of speech not in the text`;
  const quote = shown && `: <bdi>${escapeHtml(shown)}</bdi>`;
  return `<span class="extra" role="button" tabindex="-1" ${timeAttributes(span)}${heardAttribute(span)}>${label}${quote}</span>`;
}

function rowHtml(start: number | undefined, content: string): string {
  const time = start === undefined ? '' : clock(start).replace(/^0:0?/, '');
  return `<p><time>${time}</time><span dir="auto">${content}</span></p>\n`;
}

/** A row for each sentence or line of verse. Extra speech has its own, or its place inside one. */
function rowsHtml(transcript: Transcript): string[] {
  const extras = transcript.extraSpeech.toReversed();
  const takeExtrasBefore = (time: number): Span[] => {
    const taken: Span[] = [];
    while ((extras.at(-1)?.start ?? Infinity) < time) taken.push(extras.pop() as Span);
    return taken;
  };
  const extraRows = (time: number): string[] =>
    takeExtrasBefore(time).map((span) => rowHtml(span.start, extraHtml(span)));
  const lines = wordsBySentence(transcript).flatMap(lineSplitter(transcript));
  const rows = lines.flatMap((words) => {
    const start = words.find(isTimed)?.start;
    const before = extraRows(start ?? 0);
    const content = words.map((word, at) => {
      const space = at > 0 && words[at - 1].charEnd < word.charStart ? ' ' : '';
      const inside = takeExtrasBefore(word.start ?? 0).map((span) => `${extraHtml(span)} `);
      return space + inside.join('') + wordHtml(word);
    });
    return [...before, rowHtml(start, content.join(''))];
  });
  return [...rows, ...extraRows(Infinity)];
}

function textHtml(transcript: Transcript): string {
  const rows = rowsHtml(transcript);
  const sections = [];
  for (let at = 0; at < rows.length; at += ROWS_IN_SECTION) {
    sections.push(`<section>\n${rows.slice(at, at + ROWS_IN_SECTION).join('')}</section>`);
  }
  return sections.join('');
}

function legendHtml({ words, extraSpeech }: Transcript): string {
  const counts = { doubtful: 0, estimated: 0, unspoken: 0, extra: extraSpeech.length };
  for (const mark of words.map(markOf)) if (mark) counts[mark]++;
  const buttons = Object.entries(MARKS).map(([mark, { label, meaning }]) => {
    const count = counts[mark as Mark];
    const attributes = `data-next="${mark}" title="${meaning}"${count > 0 ? '' : ' disabled'}`;
    return `<button ${attributes}><span class="${mark}">${count} ${label}</span></button>`;
  });
  return `<nav aria-label="Go to the next mark of a kind">${buttons.join('')}</nav>`;
}

function helpHtml(): string {
  const marks = Object.entries(MARKS).map(([mark, { label, meaning }]) => [
    `<span class="${mark}">${label}</span>`,
    meaning,
  ]);
  const entries = [
    ...marks,
    ['<kbd>Space</kbd>', 'Plays on from here, or pauses.'],
    ['<kbd>Enter</kbd>', 'Plays the word alone, as a click does.'],
    ['<kbd>←</kbd> <kbd>→</kbd>', 'Go from word to word.'],
    ['<kbd>P</kbd> <kbd>N</kbd>', 'Go to the previous and the next mark.'],
  ].map(([term, meaning]) => `<dt>${term}</dt><dd>${meaning}</dd>`);
  return `<details><summary>What the marks mean, and the keys</summary><dl>${entries.join('')}</dl></details>`;
}

function playerHtml(duration: number): string {
  const canvas = '<canvas></canvas><div class="playhead"></div>';
  return `<section id="player" aria-label="Player">
<audio></audio>
<div id="overview" aria-hidden="true" data-duration="${duration.toFixed(3)}">${canvas}</div>
<div id="waveform" role="img" aria-label="The sound around the word">${canvas}<span id="clock">0:00</span><span id="no-waveform" hidden>No waveform for this file. An MP3, M4A, Ogg, FLAC or WAV copy has one.</span></div>
<div id="details"><bdi id="name"></bdi> <span id="facts">Click a word to hear it alone. <kbd>Space</kbd> plays on, and <kbd>N</kbd> finds the next mark.</span> <span id="meaning"></span></div>
<div id="controls">
<button id="play" title="Space" disabled>Play</button>
<button id="hear" title="Enter" disabled>Hear word</button>
<button id="previous" title="P" aria-label="Previous mark">‹ Mark</button>
<button id="next" title="N" aria-label="Next mark">Mark ›</button>
<button id="speed" title="Speed">1×</button>
</div>
</section>`;
}

/**
 * One self-contained page on which to check a result. It shows each word on the waveform, plays it
 * alone or plays on, and marks doubtful, estimated and unspoken words and extra speech.
 */
export function toHtml(transcript: Transcript, options: HtmlOptions = {}): string {
  checkArguments(transcript, options);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when it is needed
  const { PAGE_SCRIPT, PAGE_STYLE } = require('./page-assets') as typeof import('./page-assets');
  const title = escapeHtml(readName(options.name, 'Alignment'));
  const confidence = `confidence ${transcript.confidence.toFixed(2)}`;
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title}</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
<header lang="en">
<h1>${title} <small>${transcript.words.length.toLocaleString('en')} words, ${confidence}</small></h1>
${helpHtml()}
<label id="chooser" hidden><span></span> <input type="file" accept="audio/*,video/*"></label>
</header>
<div id="dock" lang="en">
${legendHtml(transcript)}
${playerHtml(durationOf(transcript))}
</div>
<main tabindex="0">${textHtml(transcript)}</main>
<script type="text/plain" id="audio-bytes">${encodeAudio(options.audio)}</script>
<script>${PAGE_SCRIPT}</script>
</body>
</html>
`;
}
