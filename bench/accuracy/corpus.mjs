// Reads a corpus in TIMIT's layout, SPEAKER/NAME.wav beside NAME.wrd and NAME.phn, and degrades it.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const RATE = 16000;
const RAW = ['-f', 'f32le', '-ar', `${RATE}`, '-ac', '1'];

function readLabels(path) {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .map(([start, end, text]) => ({ text, start: start / RATE, end: end / RATE }));
}

/** Every utterance under `folder`, as `{ speaker, wavFile, words, phones }`. */
export function readTimit(folder) {
  const labels = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.wrd'));
  if (labels.length === 0) throw new Error(`${folder} holds no .wrd files`);
  return labels.sort().map((name) => {
    const path = join(folder, name);
    return {
      speaker: basename(dirname(path)),
      wavFile: path.replace(/wrd$/, 'wav'),
      words: readLabels(path),
      phones: readLabels(path.replace(/wrd$/, 'phn')),
    };
  });
}

function ffmpeg(args, input) {
  const options = { input, maxBuffer: 2 ** 30 };
  const bytes = execFileSync('ffmpeg', ['-v', 'error', ...args, ...RAW, '-'], options);
  return new Float32Array(new Uint8Array(bytes).buffer);
}

export const decode = (path) => ffmpeg(['-i', path]);

export function concatenate(parts) {
  const bytes = Buffer.concat(parts.map((part) => new Uint8Array(part.buffer)));
  return new Float32Array(new Uint8Array(bytes).buffer);
}

export const power = (samples) =>
  samples.reduce((sum, value) => sum + value * value, 0) / samples.length;

function addBelow(samples, noise, decibels) {
  const gain = Math.sqrt(power(samples) / power(noise)) * 10 ** (-decibels / 20);
  return samples.map((value, at) => value + gain * noise[at % noise.length]);
}

const noise = (colour, seconds, seed = 7) =>
  ffmpeg([
    '-f',
    'lavfi',
    '-i',
    `anoisesrc=d=${seconds}:c=${colour}:r=${RATE}:seed=${seed}`,
    '-af',
    'highpass=50',
  ]);

/** Echoes that fade by 60 dB in 0.6 s, with the power of the direct sound. Each recording has its own room. */
function reverberate(samples) {
  const random = noise('white', 1, samples.length);
  const echoes = new Float32Array(samples.length);
  for (
    let delay = 100;
    delay < 0.6 * RATE;
    delay += 1 + Math.floor(45 * Math.abs(random[delay + 1]))
  ) {
    const gain = random[delay] * 10 ** ((-5 * delay) / RATE);
    for (let at = delay; at < samples.length; at++) echoes[at] += gain * samples[at - delay];
  }
  return addBelow(samples, echoes, 0);
}

/** The speaker's own speech played backwards, five times over, which sounds like a crowd. */
function babble(samples) {
  const { length } = samples;
  const voice = (number, at) =>
    samples[length - 1 - ((at + Math.floor((number * length) / 5)) % length)];
  return samples.map((_, at) =>
    [0, 1, 2, 3, 4].reduce((sum, number) => sum + voice(number, at), 0),
  );
}

/** What each condition does to a recording's samples. */
export const CONDITIONS = {
  Clean: (samples) => samples,
  Telephone: (samples) =>
    ffmpeg(
      [...RAW, '-i', '-', '-af', 'highpass=300,lowpass=3400,aresample=8000'],
      new Uint8Array(samples.buffer),
    ),
  Echo: reverberate,
  'Babble 10 dB below': (samples) => addBelow(samples, babble(samples), 10),
  'Pink noise 5 dB below': (samples) => addBelow(samples, noise('pink', 30), 5),
};

/** Each speaker's utterances as one recording, with a sentence for each and the labels moved to match. */
export function joinBySpeaker(utterances) {
  return [...new Set(utterances.map(({ speaker }) => speaker))].map((speaker) => {
    const joined = { speaker, text: '', words: [], phones: [] };
    const parts = [];
    let offset = 0;
    for (const utterance of utterances.filter((one) => one.speaker === speaker)) {
      const later = ({ text, start, end }) => ({ text, start: start + offset, end: end + offset });
      joined.words.push(...utterance.words.map(later));
      joined.phones.push(...utterance.phones.map(later));
      joined.text += `${utterance.words.map(({ text }) => text).join(' ')}.\n\n`;
      parts.push(decode(utterance.wavFile));
      offset += parts.at(-1).length / RATE;
    }
    return { ...joined, samples: concatenate(parts) };
  });
}
