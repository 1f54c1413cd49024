const api = require('../../dist');
const { timedAs, transcriptOf } = require('./transcripts');

const { parseDocument, toJson, toLrc, toWhisper } = api;
const textOf = (source, name) => parseDocument(source, name).text;

describe('HTML', () => {
  test.each([
    [
      '<title>T</title><style>p{}</style><h1>One</h1><p>Two\n <b>thr</b>ee<script>x<y</script>',
      'One\n\nTwo three',
    ],
    ['<p>a<br>\nb<br/><br/>c</p><ul><li>d<li>e</ul>', 'a\u2028b\n\nc\n\nd\n\ne'],
    [
      '<?xml version="1.0"?><html><head><title/></head><body>it&#8217;s &lt;b&gt; <![CDATA[&]]><!-- no -->',
      'it’s <b> &',
    ],
    [
      '<p>a<a epub:type="noteref">1</a> b<sup><a href="#n">2</a></sup><span role="doc-pagebreak">7</span>',
      'a b',
    ],
    ['<p><ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby><i hidden>x</i><img alt="y">字', '漢字'],
    ['<pre>a\n  b\n\nc</pre>', 'a\nb\n\nc'],
  ])('%j', (source, text) => expect(textOf(source, 'page.XHTML')).toBe(text));

  test('nests only so deep', () => {
    expect(() => textOf('<b>'.repeat(20_000), 'a.html')).toThrow('at most 10000 nested');
  });

  test('is known with no name, and a remark in angle brackets is not HTML', () => {
    expect(textOf('\ufeff<!DOCTYPE html>\n<html><body>Hi')).toBe('Hi');
    expect(textOf('<inaudible> Hi')).toBe('<inaudible> Hi');
  });
});

test.each([
  [
    '---\ntitle: T\n---\n# One\n\n1. **Two** `x`\n2. [three](http://a.example/b_(c))',
    'One\n\nTwo x\n\nthree',
  ],
  ['> a  \n> b\n> c ![alt](x.png)\n\n---\n\n<b>d</b><!-- no --> \\*e\\*', 'a\u2028b\nc\n\nd *e*'],
  ['a[^n] b\n\n[^n]: Note.', 'a b\n\nNote.'],
  ['| a | b |\n|---|---|\n| c | d |', 'a\n\nb\n\nc\n\nd'],
])('Markdown %j', (source, text) => expect(textOf(source, 'notes.md')).toBe(text));

describe('JSON', () => {
  const segment = { start: 1.5, end: 2, text: ' Hi.' };
  const json = JSON.stringify;

  test.each([
    ['Whisper', json({ text: ' Hi.', segments: [segment], language: 'en' })],
    ['a list', json([segment], null, 2)],
    ['lines', `${json(segment)}\r\n\r\n${json(segment)}\r\n`],
    ['the tuples of faster-whisper', json([[1, 0, 1.5, 2, ' Hi.', [5], -0.2]])],
    ['whisper.cpp', json({ transcription: [{ offsets: { from: 1500, to: 2000 }, text: ' Hi.' }] })],
    ['Transformers', json({ text: ' Hi.', chunks: [{ timestamp: [1.5, 2], text: ' Hi.' }] })],
    ['times as strings', json([{ ...segment, start: '1.50', end: '2' }])],
    ['Python’s NaN', `[{"start": 1.5, "end": 2, "text": " Hi.", "score": NaN}]`],
  ])('reads %s', (_, source) => expect(textOf(source, 'a.json')[0]).toMatchObject(segment));

  test('is known with no name, and may have only a text', () => {
    expect(textOf(json([segment]))).toEqual([segment]);
    expect(textOf('{"text": "Hi."}')).toBe('Hi.');
    expect(textOf('[music] {laughs} Hi.')).toBe('[music] {laughs} Hi.');
  });

  test.each([
    ['{"results": {"items": []}}', /a.json: JSON of an unknown shape: .* got the fields results/],
    ['{"segments": [{"words": "Hi"}]}', /a.json: segments\[0\]: expected a segment with a text/],
    ['[{"text": "Hi", "start": "1s"}]', /segments\[0\].start: expected seconds/],
    ['{"segments": [', /a.json: not valid JSON/],
    ['12', /unknown shape/],
  ])('refuses %s', (source, message) => expect(() => textOf(source, 'a.json')).toThrow(message));

  test('is written as WhisperX writes it, with every digit of an id', () => {
    const [given] = textOf(`[{"id": 1234567890123456789, "text": "Hi 1234567890123456789",
      "words": [{"word": " Hi", "start": 9, "speaker": "A"}]}]`);
    const transcript = timedAs(given.text, { Hi: [1, 2] });
    transcript.segments = [{ ...given, start: 1, end: 2, wordStart: 0, wordEnd: 2 }];
    const words = [
      { word: 'Hi', start: 1, end: 2, score: 0.9, speaker: 'A' },
      { word: '1234567890123456789' },
    ];
    expect(JSON.parse(toWhisper(transcript))).toEqual({
      segments: [{ id: expect.any(Number), text: given.text, start: 1, end: 2, words }],
      word_segments: words,
    });
    for (const write of [toWhisper, toJson])
      expect(write(transcript)).toContain('"id":1234567890123456789,');
  });

  test('a plain text gives a segment for each sentence, and all have numbers for times', () => {
    const { segments } = JSON.parse(toWhisper(transcriptOf('+1 One. | ~Unread. | Two.')));
    expect(segments.map(({ start, end, text }) => [start, end, text])).toEqual([
      [1, 1.3, 'One.'],
      [1.3, 1.3, 'Unread.'],
      [1.3, 1.6, 'Two.'],
    ]);
  });
});

describe('LRC', () => {
  const SONG = `[ti:Ferry]\n[offset:500]\n[00:00.50]<00:00.50>One <00:01.00>two <3\n[00:03.50][00:20.50]Again\n[00:05.50]\n[00:10.50][Chorus] Three\nno time\n`;

  test('gives a segment each time that a line is sung', () => {
    expect(textOf(SONG).map(({ start, end, text }) => [start, end, text])).toEqual([
      [0, 3, 'One two <3'],
      [3, 5, 'Again'],
      [10, 10, '[Chorus] Three'],
      [10, 20, 'no time'],
      [20, 30, 'Again'],
    ]);
  });

  test('a transcript with times in brackets is plain text, and a damaged time is named', () => {
    expect(textOf('[00:12] Hello')).toBe('[00:12] Hello');
    expect(() => textOf('[00:01.00]a\n[00:0x.00]b')).toThrow('line 2: expected a time');
  });

  test('is retimed with its tags, and gains word times', () => {
    const { subtitles } = parseDocument(
      '[ar:Ann]\n[offset:100]\n[00:11.00]One two\n[00:12.00]three\n',
    );
    const transcript = timedAs(subtitles.text, {
      One: [61, 61.5],
      two: [61.5, 62],
      three: [62, 63],
    });
    expect(toLrc(transcript, { retime: subtitles })).toBe(
      '[ar:Ann]\n[01:01.00]<01:01.00>One <01:01.50>two<01:02.00>\n[01:02.00]<01:02.00>three<01:03.00>\n[01:03.00]\n',
    );
  });

  test('keeps a line of verse whole, through a pause and a full stop', () => {
    const transcript = timedAs('Oh! Stay,\nMy dear,\nTonight', {
      'Oh!': [1, 2],
      'Stay,': [5, 9],
      My: [9, 10],
      'dear,': [10, 11],
      Tonight: [20, 21],
    });
    expect(toLrc(transcript, { wordTimes: false })).toBe(
      '[00:01.00]Oh! Stay,\n[00:09.00]My dear,\n[00:11.00]\n[00:20.00]Tonight\n[00:21.00]\n',
    );
  });

  test.each([true, false])(
    'text that looks like a tag stays text (word times: %s)',
    (wordTimes) => {
      const text = '[ar:x] [00:09.00] <00:09.00>';
      expect(textOf(toLrc(transcriptOf(text), { wordTimes })).map((one) => one.text)).toEqual([
        text,
      ]);
    },
  );
});

test.each([
  ['{\\rtf1 Hi}', 'rich text'],
  ['<?xml version="1.0"?><tt><p>Hi</p></tt>', 'XML that is not XHTML'],
])('refuses %j', (source, kind) => expect(() => textOf(source)).toThrow(`got ${kind}`));

test.each([
  ['a.json', '{"language": "de", "segments": [{"text": "Ja"}]}', 'de'],
  ['a.json', '{"language": "german", "text": "Ja"}', 'de'],
  ['a.json', '{"result": {"language": "fr"}, "transcription": [{"text": "Oui"}]}', 'fr'],
  ['a.json', '{"language": "auto", "text": "Ja"}', undefined],
  ['a.json', '{"language": 7, "text": "Ja"}', undefined],
  ['a.vtt', 'WEBVTT\nKind: captions\nLanguage: pt-BR\n\n00:01.000 --> 00:02.000\nSim', 'pt-BR'],
  ['a.vtt', 'WEBVTT\n\n00:01.000 --> 00:02.000\nLanguage: de', undefined],
  ['a.xhtml', '<html xmlns="x" xml:lang="es"><p lang="fr">Si', 'es'],
  ['a.html', '<html lang="und"><p>Si', undefined],
])('%s %j declares the language %s', (name, source, language) => {
  expect(parseDocument(source, name).language).toBe(language);
});
