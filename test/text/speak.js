const { alignText } = require('../..');
const { RULE } = require('../../dist/emissions/edge-rule');
const { seeded } = require('../support/random');

const VOCABULARY = ['<pad>', '|', "'", ...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
const FRAME_SECONDS = 0.02;
/** The most by which a word's edge may lie outside its peaks. */
const EDGE_SECONDS = 0.005 + Math.max(...Object.values(RULE.sounds).map(({ tail }) => tail)) / 1000;

/** Peaky logits in which frame `t` says `columns[t]`. */
function logitsOf(columns, classes, next) {
  const data = Float32Array.from({ length: columns.length * classes }, () => -22 + 6 * next());
  columns.forEach((column, frame) => {
    data[frame * classes] = -12 + 3 * next();
    data[frame * classes + column] = 0;
  });
  return { data, dims: [columns.length, classes] };
}

/**
 * What a model would make of `speech`, in which "_" is a pause of a second. `split` turns a word
 * into tokens. Gives the logits, and each word with the seconds of its first and last peak.
 */
function speak(speech, { vocabulary = VOCABULARY, split, seed = 1 } = {}) {
  const next = seeded(seed);
  const separator = vocabulary.findIndex((token) => token === '|' || token === ' ');
  const columns = [];
  const hold = (column, frames) => columns.push(...Array(frames).fill(column));
  const words = [];
  hold(0, 10);
  for (const text of speech.split(' ').filter(Boolean)) {
    if (text === '_') {
      hold(0, 50);
      continue;
    }
    const word = { text, start: columns.length * FRAME_SECONDS };
    for (const token of split?.(text) ?? text.toUpperCase()) {
      if (!vocabulary.includes(token)) throw new Error(`no token ${token}`);
      hold(vocabulary.indexOf(token), next.int(1, 2));
      word.end = columns.length * FRAME_SECONDS;
      hold(0, next.int(1, 2));
    }
    if (separator > 0) hold(separator, next.int(1, 3));
    hold(0, 1);
    words.push(word);
  }
  hold(0, 10);
  return { logits: logitsOf(columns, vocabulary.length, next), words, vocabulary };
}

/** Checks what holds of every transcript. */
function checkTranscript(transcript, text) {
  const { words, sentences, extraSpeech, duration } = transcript;
  const faults = [];
  const check = (holds, what, item) => holds || faults.push({ what, item });
  const checkOrder = (items, from, to) => {
    for (const item of items.filter(({ start }) => start !== null)) {
      check(from <= item.start && item.start <= item.end && item.end <= to, 'order', item);
      from = item.end;
    }
  };
  for (const item of [...words, ...sentences, ...words.flatMap((word) => word.characters)]) {
    check(item.text === text.slice(item.charStart, item.charEnd), 'offsets', item);
    check(item.confidence >= 0 && item.confidence <= 1, 'confidence', item);
    check(Number.isFinite(item.score) && item.score <= 0, 'score', item);
  }
  for (const word of words) {
    check(word.status === 'unspoken' ? word.start === null : word.end > word.start, 'times', word);
    const isSpoken = word.start !== null;
    const spelled = word.characters.map((character) => character.text).join('');
    check(spelled === (isSpoken ? word.text : ''), 'text', word);
    check((word.heard !== null) === isSpoken, 'heard', word);
    check((word.spoken !== null) === (word.status === 'aligned'), 'spoken', word);
    checkOrder(word.characters, word.start, word.end);
  }
  checkOrder(words, 0, duration);
  checkOrder(sentences, 0, duration);
  checkOrder(
    [...words, ...extraSpeech].sort((a, b) => a.start - b.start),
    0,
    duration,
  );
  expect(faults.slice(0, 3)).toEqual([]);
  expect(words.map((word) => word.text).join('')).toBe(text.replace(/\s/g, ''));
  expect(sentences.flatMap((s) => words.slice(s.wordStart, s.wordEnd)).length).toBe(words.length);
}

/** Aligns `text` with what `speak` gave, and checks the result's form. */
async function align({ logits, vocabulary }, text, options) {
  const transcript = await alignText(logits, text, { vocabulary, ...options });
  checkTranscript(transcript, text);
  return transcript;
}

/** The words, with those that are not aligned marked: "a ~estimated -unspoken". */
function outline({ words }) {
  const marks = { aligned: '', estimated: '~', unspoken: '-' };
  return words.map((word) => marks[word.status] + word.text).join(' ');
}

/** Whether a timed stretch covers just the spoken words from `first` to `last`. */
function covers({ start, end }, first, last = first) {
  const isNear = (a, b) => a !== null && Math.abs(a - b) <= EDGE_SECONDS;
  return isNear(start, first.start) && isNear(end, last.end);
}

/** Sentences of made-up words. */
function babble(count, next) {
  const syllable = () => next.pick('bdfgklmnprstvz') + next.pick('aeiou');
  const word = () => Array.from({ length: next.int(1, 3) }, syllable).join('');
  return Array.from(
    { length: count },
    () => `${Array.from({ length: next.int(4, 10) }, word).join(' ')}.`,
  );
}

/** The words of a text as they are spoken. */
const said = (text) => text.replace(/[^\p{L}'_]+/gu, ' ');

module.exports = { align, babble, covers, logitsOf, outline, said, speak, VOCABULARY };
