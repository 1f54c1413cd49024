// What is kept, what is caught, and what is said of it, as the model hears well or badly.
const { seeded } = require('../support/random');
const { align, babble, covers, logitsOf, outline, said, speak, VOCABULARY } = require('./speak');

const CLASSES = VOCABULARY.length;
const FIRST_LETTER = VOCABULARY.indexOf('A');
const frameAt = (seconds) => Math.round(seconds / 0.02);

/** Makes the model unsure from `start` to `end`, as in noise: it misses most letters, and guesses at others. */
function muffle({ logits: { data } }, { start, end }, next, letters = CLASSES - FIRST_LETTER) {
  for (let frame = frameAt(start); frame < frameAt(end); frame++) {
    const row = data.subarray(frame * CLASSES, (frame + 1) * CLASSES);
    const top = row.indexOf(0);
    row.forEach((_, column) => (row[column] = column === 0 ? 0 : -4 - 2 * next()));
    if (top > 0) row[top] = next() < 0.25 ? 1 : -3;
    else if (next() < 0.05) row[FIRST_LETTER + next.int(0, letters - 1)] = 0.5;
  }
}

/** Writes the few unsure letters that a model hears in music. */
function playMusic({ logits: { data } }, { start, end }) {
  for (let frame = frameAt(start); frame < frameAt(end); frame++) {
    const row = data.subarray(frame * CLASSES, (frame + 1) * CLASSES).fill(-4);
    row[frame % 5 ? 0 : VOCABULARY.indexOf('INENI'[(frame / 5) % 5])] = 0;
  }
}

describe('where the model hears badly', () => {
  const sentences = babble(7, seeded(3));
  const [first, end] = [2, 5].map((count) => sentences.slice(0, count).join(' ').split(' ').length);

  test.each([1, 2, 3])(
    'words are timed near their place, with low confidence (seed %i)',
    async (seed) => {
      const speech = speak(said(sentences.join(' _ ')), { seed });
      muffle(
        speech,
        { start: speech.words[first].start, end: speech.words[end - 1].end },
        seeded(seed),
      );
      const { words, extraSpeech } = await align(speech, sentences.join(' '));
      expect(
        words.filter((word, i) => !(Math.abs(word.start - speech.words[i].start) < 0.3)),
      ).toEqual([]);
      expect(extraSpeech).toEqual([]);
      const mean = (list) => list.reduce((sum, word) => sum + word.confidence, 0) / list.length;
      expect(mean(words.slice(first, end))).toBeLessThan(0.75);
      expect(mean(words.slice(0, first))).toBeGreaterThan(0.95);
    },
  );

  test('a sentence with no time for it is still unspoken', async () => {
    const speech = speak(said(sentences.join(' _ ')));
    muffle(speech, { start: speech.words[first].start, end: speech.words[end - 1].end }, seeded(1));
    const unread = babble(12, seeded(9));
    const transcript = await align(
      speech,
      [...sentences.slice(0, 6), ...unread, sentences[6]].join('\n\n'),
    );
    expect(transcript.sentences.map(({ start }) => start === null)).toEqual([
      ...Array(6).fill(false),
      ...unread.map(() => true),
      false,
    ]);
  });
});

test('a mark for a new speaker does not make badly heard words easier to drop', async () => {
  const timed = async (mark) => {
    const speech = speak('the ferry left before dawn _ i think so _ and nobody saw it go');
    muffle(speech, { start: speech.words[5].start, end: speech.words[7].end }, seeded(1));
    const turns = ['The ferry left before dawn.', 'I think so.', 'And nobody saw it go.'];
    const { words } = await align(speech, turns.map((turn) => mark + turn).join(' '));
    return words.filter(({ start }) => start !== null).map(({ text, start }) => [text, start]);
  };
  expect(await timed('>> ')).toEqual(await timed(''));
});

test('music is not speech, and no word lands in it', async () => {
  const speech = speak('_ _ _ _ _ the ferry left before dawn');
  playMusic(speech, { start: 0.2, end: 4.6 });
  const transcript = await align(speech, 'Nine In Nine\n\nThe ferry left before dawn.');
  expect(outline(transcript)).toBe('-Nine -In -Nine The ferry left before dawn.');
  expect(transcript.extraSpeech).toEqual([]);
});

test('nor does a heading, where a short text is heard right but unsurely', async () => {
  const speech = speak('_ _ _ _ _ lobsters and crabs');
  muffle(speech, { start: 0.2, end: 4 }, seeded(2));
  const { data } = speech.logits;
  // Each letter has a close rival.
  for (let frame = frameAt(speech.words[0].start); frame < data.length / CLASSES; frame++)
    if (data[frame * CLASSES] < 0) data[frame * CLASSES + VOCABULARY.indexOf('Q')] = -1;
  const transcript = await align(speech, 'Chapter Seven\n\nLobsters and crabs.');
  expect(outline(transcript)).toBe('-Chapter -Seven Lobsters and crabs.');
});

test.each([9, 15])(
  'words beside a laugh of %i letters are kept, though they share them',
  async (count) => {
    const speech = speak(`they took us ${'a '.repeat(count)}as we ate`);
    // The model is unsure of a laugh's letters.
    const { data } = speech.logits;
    for (
      let frame = frameAt(speech.words[3].start);
      frame < frameAt(speech.words[count + 2].end);
      frame++
    )
      data[frame * CLASSES + VOCABULARY.indexOf('H')] = -1;
    const transcript = await align(speech, 'They took us. [laughter] As we ate.');
    expect(outline(transcript)).toBe('They took us. -[laughter] As we ate.');
    expect(transcript.extraSpeech).toEqual([]);
    expect(transcript.words[4].start).toBeCloseTo(speech.words[count + 3].start, 0);
  },
);

test("a letter's name that the model begins to spell starts no earlier for it", async () => {
  const speech = speak('send it to _ ehq today');
  const { words } = await align(speech, 'Send it to HQ today.');
  // "Aitch" has four letters before its H, and the model has written one of them.
  expect(speech.words[3].start - words[3].start).toBeLessThan(4 * 0.035 + 0.02);
});

test('a filler with no separator after it does not move the start of the next word', async () => {
  const columns = [...'......A.........I.|.W.E.N.T.|.H.O.M.E....'].map((token) =>
    Math.max(VOCABULARY.indexOf(token), 0),
  );
  const logits = logitsOf(columns, CLASSES, seeded(1));
  const { words } = await align({ logits, vocabulary: VOCABULARY }, 'I went home.');
  expect(words[0].start).toBeGreaterThan(0.25);
});

test('a word that is clearly repeated is speech, however few its letters', async () => {
  const { extraSpeech } = await align(
    speak(`she said ${'no '.repeat(12)}and left`),
    'She said no and left.',
  );
  expect(extraSpeech.map(({ heard }) => heard).join(' ')).toBe('NO '.repeat(11).trim());
});

describe('text that could match anything', () => {
  const speech = speak('from fairest creatures we desire increase');
  const contents = Array.from({ length: 80 }, (_, at) => `${at + 1} ... ${2 * at + 5}`).join('\n');

  test.each([
    ['a contents page', contents],
    ['a translation', '我们渴望最美的生灵繁衍生息，\n好让美的玫瑰永不凋零。'],
  ])('takes no speech from the words after it: %s', async (_, before) => {
    const { words } = await align(speech, `${before}\n\nFrom fairest creatures we desire increase`);
    expect(words.slice(0, -6).filter(({ start }) => start !== null)).toEqual([]);
    expect(words.slice(-6).every((word, i) => covers(word, speech.words[i]))).toBe(true);
  });

  test('gives no confidence', async () => {
    expect((await align(speech, '½ ¾ ⅓ ⅔ ⅕', { strict: true })).confidence).toBe(0);
  });

  test("does not include a speaker's mark", async () => {
    const transcript = await align(speak('uh the ferry left'), '>> The ferry left.');
    expect(outline(transcript)).toBe('->> The ferry left.');
    expect(transcript.extraSpeech).toMatchObject([{ heard: 'UH' }]);
  });

  test('may be 60,000 numbers', async () => {
    const numbers = Array.from({ length: 60_000 }, (_, at) => 1_234_000 + 7 * (at % 500)).join(' ');
    expect((await align(speech, numbers)).confidence).toBeLessThan(0.3);
  });
});

test.each([
  ['the whales swam', 'The whale swam.', true],
  ['the whales left', 'The whale left.', false],
  ['the whale left', 'The whales left.', false],
])('a final S counts unless another follows: %j for %j', async (spoken, text, isRight) => {
  const { sentences } = await align(speak(spoken), text);
  expect(sentences[0].confidence > 0.5).toBe(isRight);
});

describe("a sentence's confidence", () => {
  const speech = speak('we sat down _ she had your dark suit in the wash all year');

  test.each([
    ['She had your dark suit in the wash all year.', true],
    ['ANN: She had your dark (coughs) suit — in the wash all year.', true],
    ['She had your darc suit in the wash all year.', true],
    ['She had your park suit in the wash all year.', false],
    ['She had your dark suits in the wash all year.', false],
    ['She had your dark suit in a the wash all year.', false],
    ['She had your dark green suit in the wash all year.', false],
    ['She had your suit in the wash all year.', false],
  ])('says whether %j was said as written', async (text, isRight) => {
    const { sentences, confidence } = await align(speech, `We sat down.\n${text}`);
    expect(sentences.map((sentence) => sentence.confidence > 0.5)).toEqual([true, isRight]);
    expect(confidence).toBeGreaterThan(0.9);
  });

  test("is a segment's too", async () => {
    const texts = ['We sat down.', 'She had your park suit in the wash all year.'];
    const { alignText } = require('ctc-align');
    const { segments } = await alignText(
      speech.logits,
      texts.map((text) => ({ text })),
      speech,
    );
    expect(segments.map((segment) => segment.confidence > 0.5)).toEqual([true, false]);
  });
});

test.each([
  ['a filler', 'will you please um confirm it', 'UM', 3, 1],
  ['a false start', 'will you please con con confirm it', 'CON CON', 3, 2],
])('%s is extra speech, and the words around it stay put', async (_, spoken, heard, at, count) => {
  const speech = speak(spoken);
  const { words, extraSpeech } = await align(speech, 'Will you please confirm it?');
  expect(extraSpeech).toMatchObject([{ heard }]);
  expect(speech.words.toSpliced(at, count).every((word, i) => covers(words[i], word))).toBe(true);
});

test('a word says what was heard in its place', async () => {
  const { words } = await align(speak("the horse's saddle broke"), 'The house’s red saddle broke.');
  expect(words.map(({ heard }) => heard)).toEqual(['THE', "HORSE'S", null, 'SADDLE', 'BROKE']);
});

test.each([
  ['en', 'well-known,', 'well known'],
  ['en', '1905', 'nineteen oh five'],
  ['en', '120', 'a hundred and twenty'],
  ['en', '$2.5 million', 'two point five million dollars'],
  ['en', '€3bn', 'three billion euros'],
  ['en', '60 km/h', 'sixty kilometers per hour'],
  ['en', '-5°C', 'minus five degrees Celsius'],
  ['en', '10–12%', 'ten to twelve percent'],
  ['en', 'help@example.org', 'help at example dot org'],
  ['en', 'www.example.com/shop', 'w w w dot example dot com slash shop'],
  ['en', 'FBI', 'F B I'],
  ['en', 'NASA', 'NASA'],
  ['de', '3.', 'dritte'],
  ['de', '5 km', 'funf Kilometer'],
  ['fr', '70', 'soixante dix'],
  ['fr-BE', '70', 'septante'],
])('in %s, %j is spoken as "%s"', async (language, written, spoken) => {
  const speech = speak(`alma nova ${spoken} terra`);
  const { words, extraSpeech, sentences } = await align(speech, `alma nova ${written} terra`, {
    language,
  });
  const form = words
    .slice(2, -1)
    .map((word) => word.spoken)
    .join(' ');
  expect(form.replace('ü', 'u')).toBe(spoken);
  expect(
    covers(
      { start: words[2].start, end: words.at(-2).end },
      speech.words[2],
      speech.words.at(-2),
    ) || /^(w|F) /.test(spoken),
  ).toBe(true);
  expect([extraSpeech, sentences.at(-1).confidence > 0.9]).toEqual([[], true]);
});

test('a letter may be heard by its name', async () => {
  const speech = speak('ask the double you aitch oh today');
  const { words } = await align(speech, 'Ask the WHO today.');
  expect(words[2].spoken).toBe('W H O');
  expect(covers(words[2], speech.words[2], speech.words[5])).toBe(true);
});

test.each([
  ['de', 'Wir schreiben zwei', 'vir shriben svi'],
  ['fr', 'Ils parlent beaucoup', 'il parlon bocoo'],
  ['es', 'La gente viaja', 'la hente biaha'],
  ['zh', '银行', 'yinhang'],
])('%s is found as an English model spells it', async (language, text, heard) => {
  const { sentences } = await align(speak(heard), text, { language });
  expect(sentences[0].confidence).toBeGreaterThan(0.95);
});
