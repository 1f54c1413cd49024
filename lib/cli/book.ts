// ctc-align recordings/ book.epub -o read-along.epub
import { statSync } from 'node:fs';
import { basename, relative } from 'node:path';
import { Book } from '../formats/epub/book';
import { type Clip, clipsIn, clipsOfPassage, narrate } from '../formats/epub/narration';
import { clock } from '../formats/times';
import { splitWords } from '../text/words';
import { PassageFinder } from '../transcript/passages/finder';
import type { Command, Settings } from './arguments';
import { Listener, type Source } from './book-listener';
import { listFolder } from './corpus-folder';
import { blame, Failure, usageFailure } from './failure';
import { Inputs } from './files';
import { checkIsFile, extensionOf, isAudioPath, isEmissionsPath } from './inputs';
import { plural, type Status } from './status';

type BookCommand = Command & { transcript: string };

/** Options that would have no effect, though their users would count on one. */
const REFUSED: Partial<Record<keyof Settings, string>> = {
  format: '--format',
  saveEmissions: '--save-emissions',
  minConfidence: '--min-confidence',
  lm: '--lm',
  hotwords: '--hotwords',
  clips: '--clips',
  clipSeconds: '--clip-seconds',
};

/** An output, and so its cache, may lie among the recordings. */
const IN_CACHE = /\.epub\.cache[\\/]/i;

function readOutput({ input, settings }: BookCommand): string {
  const { output = [], level } = settings;
  if (output.length !== 1 || extensionOf(output[0]) !== '.epub')
    throw usageFailure('an EPUB becomes one read-along EPUB. Name it, as in -o read-along.epub');
  if (level === 'char') throw usageFailure('--level: expected sentence or word for an EPUB');
  for (const [name, flag] of Object.entries(REFUSED))
    if (name in settings) throw usageFailure(`${flag} does not apply to an EPUB`);
  if (input === '-' || isEmissionsPath(input))
    throw usageFailure('an EPUB needs a file of audio, or a folder of them');
  return output[0];
}

function listRecordings(input: string): string[] {
  if (!statSync(input).isDirectory()) return [input];
  const items = listFolder(input, false, new Set());
  const unreadable = items.find((item) => item.input === '');
  if (unreadable) throw new Failure(unreadable.problem ?? unreadable.place);
  const paths = items
    .map((item) => item.input)
    .filter((path) => isAudioPath(path) && !IN_CACHE.test(relative(input, path)));
  if (paths.length === 0) throw new Failure(`${input}: the folder has no audio files`);
  return paths;
}

/** One line for each chapter that was found, and what was not. */
function report(book: Book, words: readonly Clip[], sources: readonly Source[]): string {
  const lines: string[] = [];
  let chapters = 0;
  for (const chapter of book.chapters) {
    const written = [...splitWords(book.text.slice(chapter.charStart, chapter.charEnd))].filter(
      ({ text }) => /[\p{L}\p{N}]/u.test(text),
    );
    if (written.length > 0) chapters++;
    const read = clipsIn(words, chapter);
    if (read.length === 0) continue;
    const share = `${Math.min(Math.round((100 * read.length) / written.length), 100)}%`;
    const place = `${basename(sources[read[0].recording].path)} at ${clock(read[0].start)}`;
    lines.push(`${share.padStart(6)}  ${chapter.title}  (${place})`);
  }
  const used = new Set(words.map(({ recording }) => recording));
  return [
    `found ${lines.length} of ${plural(chapters, 'chapter')}, with this share of their words:`,
    ...lines,
    ...sources.flatMap(({ path }, at) =>
      used.has(at) ? [] : `${path} adds nothing, and is left out`,
    ),
  ].join('\n');
}

export async function runBook(command: BookCommand, status: Status): Promise<void> {
  const output = readOutput(command);
  const cache = `${output}.cache`;
  checkIsFile(command.transcript);
  const paths = listRecordings(command.input);
  new Inputs([command.transcript, ...paths]).prepareOutput(output);
  const book = await Book.open(command.transcript);
  const { language = book.language, strict, level } = command.settings;
  const listener = new Listener(cache, { ...command.settings, language }, status);
  try {
    const finder = new PassageFinder(book.text, { language, strict });
    // All of them first, so that a bad file shows before hours of work.
    const sources: Source[] = [];
    for (const path of paths) {
      status.progress('Reading the recordings', sources.length / paths.length, basename(path));
      sources.push(await listener.prepare(path));
    }
    const passages: Clip[][] = [];
    const durations = sources.map(() => 0);
    for (const [recording, source] of sources.entries()) {
      const label = `Listening to ${recording + 1} of ${sources.length}`;
      for await (const { emissions, start, end } of listener.listen(source, label)) {
        for (const passage of await finder.find(emissions, recording))
          passages.push(clipsOfPassage(passage, start));
        durations[recording] = end;
      }
    }
    await listener.dispose();

    const words = narrate(passages, durations);
    if (words.length === 0) {
      const hint = 'Is it the right book, and does --model know its language?';
      throw new Failure(`${command.input} reads nothing of ${command.transcript}. ${hint}`);
    }
    status.progress('Writing the book');
    await book
      .writeReadAlong(output, words, sources, level === 'word' ? level : 'sentence')
      .catch(blame(output));
    await listener.dropSound();
    status.note(report(book, words, sources));
    status.note(`${cache} spares the model on another run, and may be deleted`);
  } finally {
    book.close();
    await listener.dispose();
  }
}
