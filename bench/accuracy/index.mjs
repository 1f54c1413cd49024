// npm run bench -- accuracy[:verdicts|:languages|:songs]
// How right `alignText` is on human speech. It needs CTC_ALIGN_DATA (docs/development.md) and ffmpeg.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { loadAligner } from '../../dist/audio/index.js';
import { alignText, loadEmissions, saveEmissions } from '../../dist/index.js';
import { CACHE } from '../harness/cache.mjs';
import { table } from '../harness/table.mjs';
import { concatenate, decode, power, RATE } from './corpus.mjs';

const PROMPTS = '/usr/share/asterisk/sounds';

const data = (...names) => join(process.env.CTC_ALIGN_DATA, ...names);
const beside = (path, extension) => readFileSync(path.replace(/\.\w+$/, extension), 'utf8').trim();
const percent = (list) => `${((100 * list.filter(Boolean).length) / list.length).toFixed(1)}%`;
const isLost = ({ start }) => start === null;
const hasLetters = ({ text }) => /[\p{L}\p{N}]/u.test(text);

function clipsIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    /\.(wav|flac|ogg|mp3)$/.test(name),
  );
  return names
    .sort()
    .map((name) => ({ path: join(folder, name), text: beside(join(folder, name), '.txt') }));
}

/** Some of the telephone prompts in Debian's asterisk-core-sounds packages, if they are installed. */
function prompts(language) {
  const list = `/usr/share/doc/asterisk-core-sounds-${language}/core-sounds-${language}.txt.gz`;
  if (!existsSync(list)) return [];
  const lines = gunzipSync(readFileSync(list))
    .toString()
    .matchAll(/^([\w-]+): *([^[(<\r\n]{40,200})\r?$/gm);
  const clips = [...lines].map(([, name, text]) => ({
    path: join(PROMPTS, language, `${name}.wav`),
    text,
  }));
  return clips.filter(({ path }, at) => at % 4 === 1 && existsSync(path)).slice(0, 20);
}

let aligner;

/** Some clips as one recording at an even level, with the time at which each ends. */
async function listen(name, clips, language) {
  const parts = clips.map(({ path }) => {
    const samples = decode(path);
    const gain = 0.03 / Math.sqrt(power(samples));
    return samples.map((value) => gain * value);
  });
  const path = join(CACHE, `accuracy-${name}.npy`);
  if (!existsSync(path)) {
    mkdirSync(CACHE, { recursive: true });
    aligner ??= await loadAligner();
    await saveEmissions(
      path,
      await aligner.emissions({ samples: concatenate(parts), sampleRate: RATE }, { language }),
    );
  }
  let seconds = 0;
  return {
    emissions: await loadEmissions(path),
    ends: parts.map(({ length }) => (seconds += length / RATE)),
  };
}

/** One word of each sentence is left out, put in, replaced, or given another first consonant. */
async function verdictsOn(name, clips) {
  const { emissions } = await listen(name, clips);
  const sentences = clips.map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^a-z\d' ]+/g, ' ')
      .trim()
      .split(/ +/),
  );
  const align = async (lists) => {
    const transcript = await alignText(
      emissions,
      lists.map((words) => `${words.join(' ')}.`).join('\n\n'),
    );
    return transcript.sentences.map((sentence) => ({
      isFlagged: sentence.confidence < 0.5,
      words: transcript.words.slice(sentence.wordStart, sentence.wordEnd),
      extraSpeech: transcript.extraSpeech,
    }));
  };
  const strangers = [...new Set(sentences.flat())].filter((word) => /^[a-z]{3,}$/.test(word));
  const right = await align(sentences);
  const seen = { omitted: [], inserted: [], replaced: [], consonant: [] };
  for (let round = 1; round <= 3; round++) {
    const choose = (pattern) => (words) => {
      const places = [...words.keys()].filter(
        (at) => at > 0 && at < words.length - 1 && pattern.test(words[at]),
      );
      return places[(7 * round) % places.length];
    };
    const edit = async (pattern, change, record) => {
      const places = sentences.map(choose(pattern));
      const stranger = (i) => strangers[(31 * i + 101 * round) % strangers.length];
      const found = await align(
        sentences.map((words, i) => (places[i] ? change(words, places[i], stranger(i)) : words)),
      );
      found.forEach(
        (sentence, i) => places[i] && record(sentence, places[i], right[i].words[places[i]]),
      );
    };
    const word = /^[a-z]{3,}$/;
    await edit(
      word,
      (words, at) => words.toSpliced(at, 1),
      ({ extraSpeech }, _, { start, end }) =>
        seen.omitted.push(extraSpeech.some((extra) => extra.start < end && extra.end > start)),
    );
    await edit(
      word,
      (words, at, other) => words.toSpliced(at, 0, other),
      ({ words }, at) => seen.inserted.push(isLost(words[at])),
    );
    await edit(
      word,
      (words, at, other) => words.with(at, other),
      ({ isFlagged }) => seen.replaced.push(isFlagged),
    );
    await edit(
      /^[bcdfgkmnpst][aeiou]\w/,
      (words, at) => words.with(at, 'lrl'[round - 1] + words[at].slice(1)),
      ({ isFlagged }) => seen.consonant.push(isFlagged),
    );
  }
  return {
    Speech: `${name}, ${sentences.length} sentences`,
    'Spoken words lost': percent(right.flatMap(({ words }) => words).map(isLost)),
    'Right sentence under 0.5': percent(right.map(({ isFlagged }) => isFlagged)),
    'With a wrong word': percent(seen.replaced),
    'With a wrong consonant': percent(seen.consonant),
    'Unread word is unspoken': percent(seen.inserted),
    'Missing word is extra speech': percent(seen.omitted),
  };
}

async function verdicts() {
  const sets = Object.entries({ LibriSpeech: clipsIn(data('read')), Asterisk: prompts('en') });
  const rows = [];
  for (const [name, clips] of sets) if (clips.length > 0) rows.push(await verdictsOn(name, clips));
  table('What is kept and what is caught', rows);
}

async function languages() {
  const english = clipsIn(data('read'))
    .map(({ text }) => text)
    .join(' ');
  const sets = [
    ...readdirSync(data('foreign')).map((language) => [
      language,
      'FLEURS',
      clipsIn(data('foreign', language)),
    ]),
    ...['es', 'fr', 'it', 'ru'].map((language) => [language, 'Asterisk', prompts(language)]),
  ];
  const rows = [];
  for (const [language, source, clips] of sets.filter(([, , list]) => list.length > 0)) {
    const { emissions, ends } = await listen(`${source}-${language}`, clips, language);
    const { words, confidence } = await alignText(
      emissions,
      clips.map(({ text }) => text).join(' '),
      { language },
    );
    let characters = 0;
    const charEnds = clips.map(({ text }) => (characters += text.length + 1));
    const inside = words.filter(hasLetters).map((word) => {
      const clip = charEnds.findIndex((end) => word.charStart < end);
      return (
        !isLost(word) && word.start > (ends[clip - 1] ?? 0) - 0.1 && word.end < ends[clip] + 0.1
      );
    });
    const wrong = await alignText(emissions, english.slice(0, 13 * ends.at(-1)), { language });
    rows.push({
      Language: language,
      Speech: `${source}, ${clips.length} clips`,
      Words: inside.length,
      'Inside their clip': percent(inside),
      Confidence: confidence.toFixed(2),
      'With an English text': wrong.confidence.toFixed(2),
    });
  }
  table('Other languages, with the default model', rows);
}

async function songs() {
  const rows = [];
  for (const language of readdirSync(data('songs'))) {
    for (const [number, song] of clipsIn(data('songs', language)).entries()) {
      const { emissions } = await listen(`song-${language}-${number}`, [song], language);
      const { words } = await alignText(emissions, song.text, { language });
      const starts = beside(song.path, '.csv').split('\n').slice(1).map(parseFloat);
      const firsts = [...song.text.matchAll(/\S+/g)].map(({ index }) =>
        words.find(({ charEnd }) => charEnd > index),
      );
      const near = firsts.map(
        (word, at) => !isLost(word) && Math.abs(word.start - starts[at]) <= 0.3,
      );
      rows.push({ Language: language, Words: near.length, 'Starts within 0.3 s': percent(near) });
    }
  }
  table('Songs', rows);
}

export default async function (part) {
  if (!process.env.CTC_ALIGN_DATA)
    return console.log('accuracy: skipped, as CTC_ALIGN_DATA is not set.');
  for (const [name, run] of Object.entries({ verdicts, languages, songs })) {
    if (!part || part === name) await run();
  }
  await aligner?.dispose();
}
