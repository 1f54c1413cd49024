const { align, covers, outline, speak } = require('./speak');

const times = ({ words }) =>
  words.filter((w) => w.start !== null).map(({ start, end }) => [start, end]);
const sentencesOf = async (text) => (await align(speak(''), text)).sentences.map((s) => s.text);

describe('how a text is typed changes no time', () => {
  const speech = speak("the cafe's well known owner _ said no");
  const plain = "The cafe's well-known owner said no";

  test.each([
    ['curly quotes', '“The cafe’s well-known owner” said ‘no’'],
    ['other hyphens and dashes', "The cafe's well‑known owner — said … no"],
    ['a composed accent', "The caf\u00e9's well-known owner said no"],
    ['a combining accent', "The cafe\u0301's well-known owner said no"],
    ['emoji', "The cafe's👩‍🍳 well-known 🎉 owner said no ❤️"],
    ['a BOM and CRLF', "\ufeffThe cafe's\r\nwell-known owner\r\n\r\nsaid\u00a0no\r\n"],
    ['capitals and full-width letters', "THE CAFE'S ｗｅｌｌ-known OWNER said no"],
    ['a soft hyphen', "The cafe's well-known own\u00ader said no"],
    ['subtitle markup', '{\\an8}<i>The cafe&#39;s well-known</i> owner said <b>no</b>'],
  ])('%s', async (_, text) => {
    const transcript = await align(speech, text);
    expect(times(transcript)).toEqual(times(await align(speech, plain)));
    expect(transcript.confidence).toBeGreaterThan(0.95);
    expect(transcript.extraSpeech).toEqual([]);
  });
});

describe('a number takes its speech and leaves its neighbours alone', () => {
  test.each([
    ['42', 'forty two', 'aligned'],
    ['42', 'four two', 'aligned'],
    ['1984', 'nineteen eighty four', 'aligned'],
    ['1984', 'one thousand nine hundred and eighty four', 'aligned'],
    ['2,500', 'twenty five hundred', 'aligned'],
    ['1905', 'nineteen oh five', 'aligned'],
    ['1990s', 'nineteen nineties', 'aligned'],
    ['2nd', 'second', 'aligned'],
    ['£13.60', 'thirteen pounds sixty', 'aligned'],
    ['£13.60', 'thirteen pounds and sixty pence', 'aligned'],
    ['50%', 'fifty per cent', 'aligned'],
    ['50%', 'half', 'estimated'],
    ['$1,000.00', 'k', 'estimated'],
    ['???', 'something', 'estimated'],
    ['3:30', 'three thirty', 'aligned'],
    ['3:30', 'half past three', undefined],
    ['1,200,000', 'one point two million', undefined],
    ['-3.14', 'minus three point one four', 'aligned'],
    ['1914–18', 'nineteen fourteen to eighteen', 'aligned'],
    ['COVID-19', 'covid nineteen', 'aligned'],
    ['XIV', 'the fourteenth', 'aligned'],
    ['٤٢', 'forty two', 'aligned'],
    ['½', 'a half', 'estimated'],
    ['555-0100', 'five five five _ oh one hundred', undefined],
    ['Mrs.', 'missus', 'aligned'],
    ['&', 'and', 'aligned'],
    ['♥', 'love', 'estimated'],
    ['漢字', 'characters', 'estimated'],
  ])('%s read as "%s"', async (written, spoken, status) => {
    const speech = speak(`it was in ${spoken} then or not`);
    const { words, extraSpeech } = await align(speech, `It was in ${written} then or not.`);
    const [before, after] = [speech.words.slice(0, 3), speech.words.slice(-3)];
    expect([...before, ...after].every((word, i) => covers(words[i + (i > 2)], word))).toBe(true);
    expect(covers(words[3], speech.words[3], speech.words.at(-4))).toBe(true);
    const spelled = await align(speech, `It was in ${spoken.replace('_ ', '')} then or not.`);
    expect([words[2].end, words[4].start]).toEqual([
      spelled.words[2].end,
      spelled.words.at(-3).start,
    ]);
    if (status) expect(words[3].status).toBe(status);
    expect(extraSpeech).toEqual([]);
  });

  test('beside another number', async () => {
    const speech = speak('in nineteen eighty four forty two people left');
    const { words } = await align(speech, 'In 1984 42 people left');
    expect(covers(words[1], speech.words[1], speech.words[3])).toBe(true);
    expect(covers(words[2], speech.words[4], speech.words[5])).toBe(true);
  });

  test('beside speech that is not in the text', async () => {
    const speech = speak('we met in nineteen ten _ this part was cut from the book _ it rained');
    const { words, extraSpeech } = await align(speech, 'We met in 1910. It rained.');
    expect(covers(words[3], speech.words[3], speech.words[4])).toBe(true);
    expect(covers(extraSpeech[0], speech.words[5], speech.words[11])).toBe(true);
  });

  test('with no reading, beside much speech that is not in the text', async () => {
    const speech = speak(
      `we met at half past _ ${'this part was cut from the book '.repeat(3)} _ it rained`,
    );
    const { words, extraSpeech } = await align(speech, 'We met at 3:30. It rained.');
    expect(words[3].end).toBeLessThan(speech.words[5].start);
    expect(covers(extraSpeech.at(-1), speech.words[5], speech.words.at(-3))).toBe(true);
  });

  test.each([
    ['deu', 'zweiundvierzig', 'aligned'],
    ['es', 'cuarenta y dos', 'aligned'],
    ['pt-BR', 'quarenta e dois', 'aligned'],
    ['cy', 'pedwar deg dau', 'estimated'],
  ])('in the language %s', async (language, spoken, status) => {
    const speech = speak(`alma ${spoken} nova`);
    const { words } = await align(speech, 'alma 42 nova', { language });
    expect(words[1].status).toBe(status);
    expect(covers(words[1], speech.words[1], speech.words.at(-2))).toBe(true);
  });
});

describe('labels and asides', () => {
  test.each([
    ['SPEAKER 2: Hello (coughs) there.', '-SPEAKER -2: Hello -(coughs) there.'],
    ['Q: Hello\nA: There [12]', '-Q: Hello -A: There -[12]'],
    ['00:01:02 Hello [00:01:03] there', '-00:01:02 Hello -[00:01:03] there'],
    ['Hello *laughs* — there <inaudible>', 'Hello -*laughs* -— there -<inaudible>'],
  ])('stay untimed in %j', async (text, expected) => {
    const speech = speak('hello there');
    const transcript = await align(speech, text);
    expect(outline(transcript)).toBe(expected);
    expect(times(transcript)).toEqual(times(await align(speech, 'hello there')));
    expect(transcript.confidence).toBeGreaterThan(0.95);
  });

  test('are timed if they are read', async () => {
    const speech = speak('speaker two hello coughs there half past three');
    const transcript = await align(speech, 'SPEAKER 2: Hello (coughs) there (3:30)');
    expect(transcript.words.filter((word) => word.status === 'unspoken')).toEqual([]);
  });

  test('a heading "I" may be read as "one"', async () => {
    const speech = speak('one _ from fairest creatures');
    const { words } = await align(speech, 'I\nFrom fairest creatures');
    expect(covers(words[0], speech.words[0])).toBe(true);
  });
});

describe('sentences', () => {
  test.each([
    [
      'Mr. Jones left. J. R. Smith, Ph.D., came at 3.30 p.m. on No. 5! Did I? "Yes." So did I. Good',
      6,
    ],
    ['你好。再见。', 2],
    ['He said “stop!” and left... then came back.', 1],
    ['all lower case. two of them', 2],
    ['ONE UTTERANCE A LINE\nWITH NO PUNCTUATION', 2],
    ['Title\n\nThis text is wrapped so that the name\nJones starts a line of it, as one would.', 2],
    ['Chapter One\nIt was a dark and stormy night, they say.', 2],
    ['1. First of all. 2. Next.', 2],
    ['« Bonjour ! » Elle partit.', 2],
    ['ANN: so we went to the shops and\nBOB: no we did not.', 2],
  ])('%j has %i', async (text, count) => {
    expect(await sentencesOf(text)).toHaveLength(count);
  });

  test('span their spoken words', async () => {
    const text = 'Mr. Jones came. Nobody reads this part. He left.';
    const { words, sentences } = await align(speak('mister jones came _ he left'), text);
    expect(sentences).toMatchObject([
      { text: 'Mr. Jones came.', start: words[0].start, end: words[2].end },
      { start: null, end: null, confidence: 0 },
      { text: 'He left.', start: words[7].start, end: words[8].end },
    ]);
  });
});

describe('scripts without spaces', () => {
  test.each([
    ['他说：“你好，世界。”', ['他', '说：', '“你好，', '世界。”']],
    ['今日は3:30にWi-Fiを', ['今日', 'は', '3:30', 'に', 'Wi-Fi', 'を']],
    ['สวัสดีครับ ok', ['สวัสดี', 'ครับ', 'ok']],
  ])('%s is split into words', async (text, expected) => {
    const { words } = await align(speak(''), text);
    expect(words.map((word) => word.text.replace('他说', '他 说')).join(' ')).toBe(
      expected.join(' '),
    );
  });

  test('a long run is split as its sentences are', async () => {
    const sentence = '我们今天在北京大学学习中文。';
    const split = async (text) => (await align(speak(''), text)).words.map((word) => word.text);
    expect(await split(sentence.repeat(100))).toEqual(
      Array(100)
        .fill(await split(sentence))
        .flat(),
    );
  });
});

describe('romanization', () => {
  test.each([
    ['ru', 'Привет, Москва!', 'privet moskva'],
    ['zho', '你好，世界。', 'nihao shijie'],
    ['ko', '안녕 세계', 'annyeong segye'],
    ['jpn', 'キャンプ ちょっと', 'kyanpu chotto'],
    ['de', 'Große Ærø', 'grosse aero'],
  ])('%s: %s', async (language, text, spoken) => {
    const speech = speak(spoken);
    const { words, confidence } = await align(speech, text, { language });
    expect(words.map((word, i) => covers(word, speech.words[i]))).toEqual([true, true]);
    expect(confidence).toBeGreaterThan(0.95);
  });

  test('kanji are not read as Chinese, but take the speech between the kana', async () => {
    const speech = speak('kyanpu no denchuu ni');
    const transcript = await align(speech, 'キャンプの電柱に', { language: 'ja' });
    expect(outline(transcript)).toBe('キャンプ の ~電柱 に');
    expect(covers(transcript.words[2], speech.words[2])).toBe(true);
  });

  test("the caller's romanizer gets only the words that cannot be spelled", async () => {
    const romanize = jest.fn((word) => ({ 電柱: 'denchū' })[word]);
    const transcript = await align(speak('ok denchu ni'), 'OK 電柱に', {
      language: 'jpn',
      romanize,
    });
    expect(outline(transcript)).toBe('OK 電柱 に');
    expect(romanize.mock.calls).toEqual([
      ['電柱', 'ja'],
      ['に', 'ja'],
    ]);
  });
});

test('characters tile their word, and punctuation has no time', async () => {
  const text = '"Ne\u0301e,"';
  const { words } = await align(speak('nee'), text);
  const [quote, n, accented, e, comma] = words[0].characters;
  expect([quote.start, comma.start, accented.text]).toEqual([null, null, 'e\u0301']);
  expect([n.start, n.end, accented.end, e.end]).toEqual([
    words[0].start,
    accented.start,
    e.start,
    words[0].end,
  ]);
  expect(n.start < n.end && n.end < accented.end && accented.end < e.end).toBe(true);
});
