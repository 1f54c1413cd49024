import { isUtf8 } from 'node:buffer';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { parseDocument, type SourceDocument } from '../formats/documents';
import { blame, Failure, usageFailure } from './failure';

/** Room for a manifest of a million utterances, and below the longest string that V8 allows. */
const MAX_TEXT_BYTES = 2 ** 29 - 2 ** 20;

/** No text has this, not even in UTF-16. It ends the reading of a binary file early. */
const NUL_CHARACTER = Buffer.alloc(4);

const AUDIO_EXTENSIONS = new Set(
  'wav mp3 flac ogg oga opus m4a m4b aac aif aiff wma sph amr caf mp4 mkv mka mov webm avi'
    .split(' ')
    .map((name) => `.${name}`),
);

export function extensionOf(path: string): string {
  return extname(path).toLowerCase();
}

export function withoutExtension(path: string): string {
  return path.slice(0, path.length - extname(path).length);
}

export function isAudioPath(path: string): boolean {
  return AUDIO_EXTENSIONS.has(extensionOf(path));
}

export function isEmissionsPath(path: string): boolean {
  return extensionOf(path) === '.npy';
}

/** Fails on a missing input at once, and not after the model has loaded. */
export function checkIsFile(path: string): void {
  if (statSync(path).isDirectory()) throw new Failure(`${path}: expected a file, got a folder`);
}

async function readBytes(path: string): Promise<Buffer> {
  const stats = path === '-' ? undefined : statSync(path);
  // A stream costs more than aligning a short text does.
  if (stats?.isFile() && stats.size < 2 ** 20) return readFileSync(path);
  const chunks: Buffer[] = [];
  let size = 0;
  const stream = path === '-' ? process.stdin : createReadStream(path);
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_TEXT_BYTES) throw new Failure(`${path}: over 511 MiB of text`);
    if (chunk.includes(NUL_CHARACTER)) break;
  }
  return Buffer.concat(chunks);
}

/** The text of some bytes, or undefined if they are not in the encoding. A BOM overrules it. */
async function decodeText(bytes: Buffer, encoding: string): Promise<string | undefined> {
  // The library takes as long to load as a short recording takes to align.
  if (encoding === 'utf-8' && isUtf8(bytes)) return bytes.toString().replace(/^\ufeff/, '');
  const { getBOMEncoding, TextDecoder } = await import('@exodus/bytes/encoding.js');
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (!(error instanceof RangeError)) return undefined;
    throw usageFailure(
      `--encoding: expected a name such as windows-1252 or shift_jis, got '${encoding}'`,
    );
  }
}

/** Reads a text file, or standard input for `-`. */
export async function readText(path: string, encoding = 'utf-8'): Promise<string> {
  const text = await decodeText(await readBytes(path).catch(blame(path)), encoding);
  if (text === undefined || text.includes('\0')) {
    const hint = isAudioPath(path)
      ? 'The audio comes first'
      : `Save it as plain text in UTF-8, or name its encoding, as in --encoding ${text === undefined ? 'windows-1252' : 'utf-16le'}`;
    throw new Failure(`${path}: not ${encoding.toUpperCase()} text. ${hint}`);
  }
  if (text.trim() === '') throw new Failure(`${path}: the file is empty`);
  return text;
}

/** Reads a transcript of any kind. */
export async function readDocument(
  path: string,
  encoding: string | undefined,
): Promise<SourceDocument> {
  // Text that was piped from another tool may still have its colours.
  const document = parseDocument(stripVTControlCharacters(await readText(path, encoding)), path);
  if (document.text === '') throw new Failure(`${path}: the file has no text`);
  return document;
}
