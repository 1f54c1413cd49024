const { RULE } = require('../../dist/emissions/edge-rule');
const { measureLoudness } = require('../../dist/emissions/loudness');
const { wordEdges } = require('../../dist/emissions/word-edges');
const { seeded } = require('../support/random');

const TIMELINE = { frames: 200, frameSeconds: 0.02 };

/** Four seconds of faint hum with a tone in each `[start, end, amplitude]`. */
function loudnessOf(...tones) {
  const samples = Float32Array.from({ length: 64000 }, (_, i) => {
    const tone = tones.find(([start, end]) => i / 16000 >= start && i / 16000 < end);
    return (tone?.[2] ?? 1e-3) * Math.sin((i * Math.PI) / 8);
  });
  return measureLoudness(samples, 16000);
}

function randomWords(random) {
  const words = [];
  let frame = random.int(0, 2);
  for (let count = random.int(1, 12); count > 0; count--) {
    const word = { start: frame, end: (frame += random.pick([1, 1, 2, 9])) };
    word.spelling = random.pick(['A', 'SIZE', 'top', 'moon', "dogs'", '好', '', undefined]);
    if (random() < 0.5) {
      frame += random.pick([0, 0, 3, 40]);
      word.separator = { start: frame, end: ++frame };
    }
    frame += random.pick([0, 0, 1, 5, 60]);
    words.push(word);
  }
  return { words, frames: frame };
}

test('no words give no edges', () => {
  expect(wordEdges([], TIMELINE)).toEqual([]);
});

test('words last a while, stay in order inside the recording, and stay near their peaks', () => {
  const random = seeded(1);
  for (let round = 0; round < 500; round++) {
    const { words, frames } = randomWords(random);
    const frameSeconds = random.pick([0.01, 0.02, 0.04, 0.08, 256 / 22050]);
    const loudness = random.pick([
      undefined,
      new Float32Array(3).fill(NaN),
      Float32Array.from({ length: frames * frameSeconds * 100 }, () => -90 * random()),
    ]);
    const edges = wordEdges(words, { frames, frameSeconds, loudness });
    const reach = 0.35 + 2.5 * frameSeconds;
    const faults = edges.filter(
      ({ start, end }, i) =>
        !(
          start >= (edges[i - 1]?.end ?? 0) &&
          end > start &&
          end <= frames * frameSeconds + 1e-9 &&
          Math.abs(start - words[i].start * frameSeconds) < reach &&
          Math.abs(end - words[i].end * frameSeconds) < reach
        ),
    );
    expect(edges).toHaveLength(words.length);
    expect(faults).toEqual([]);
  }
});

test('words said in one breath meet between their peaks', () => {
  const words = [
    { start: 10, end: 20 },
    { start: 24, end: 30 },
  ];
  const [first, second] = wordEdges(words, TIMELINE);
  expect(first.end).toBe(second.start);
  expect(first.end).toBeCloseTo(0.44, 2);
});

test('a pause belongs to neither word, wherever in it the separator peaks', () => {
  for (const at of [20, 35, 49]) {
    const words = [
      { start: 10, end: 20, spelling: 'YES', separator: { start: at, end: at + 1 } },
      { start: 50, end: 60, spelling: 'SIR' },
    ];
    const [first, second] = wordEdges(words, TIMELINE);
    expect(first.end).toBeCloseTo(0.4 + RULE.sounds.sibilant.tail / 1000, 3);
    expect(second.start).toBeGreaterThan(0.94);
  }
});

test('a hiss lasts longer past its peak than a vowel, in either case', () => {
  const endOf = (spelling) => wordEdges([{ start: 10, end: 20, spelling }], TIMELINE)[0].end;
  expect(endOf('PEACE')).toBeGreaterThan(endOf('PEA') + 0.05);
  expect(endOf('peace')).toBe(endOf('PEACE'));
});

test.each([0.95, 1, 1.04])('a word follows its sound when that starts at %s s', (start) => {
  const loudness = loudnessOf([start, start + 0.5, 0.3]);
  const [edges] = wordEdges([{ start: 52, end: 72 }], { ...TIMELINE, loudness });
  expect(Math.abs(edges.start - start)).toBeLessThan(0.01);
  expect(Math.abs(edges.end - start - 0.5)).toBeLessThan(0.01);
});

test.each([0.94, 1.01])('a vowel gives way to a stop where the sound falls, at %s s', (fall) => {
  const words = [
    { start: 40, end: 48, spelling: 'TWO' },
    { start: 52, end: 60, spelling: 'CATS' },
  ];
  const loudness = loudnessOf([0.8, fall, 0.3], [1.07, 1.3, 0.3]);
  const [first] = wordEdges(words, { ...TIMELINE, loudness });
  expect(Math.abs(first.end - fall)).toBeLessThan(0.01);
});

test('an echo that fills in a fall does not make a word end late', () => {
  const dry = loudnessOf(...[0.2, 1.1, 2, 2.9].map((start) => [start, start + 0.3, 0.3]));
  let echo = 0;
  const loudness = dry.map((decibels) => {
    const power = 10 ** (decibels / 10);
    const heard = power + echo;
    echo = 0.8 * echo + 0.2 * power;
    return 10 * Math.log10(heard);
  });
  const [{ end }] = wordEdges([{ start: 57, end: 70, spelling: 'TWO' }], { ...TIMELINE, loudness });
  expect(Math.abs(end - 1.4)).toBeLessThan(0.03);
});

test('loudness is in decibels at any sample rate, and finite in digital silence', () => {
  const loudness = measureLoudness(new Float32Array(22050).fill(0.1, 0, 11025), 22050);
  expect(loudness).toHaveLength(100);
  expect(loudness[49]).toBeCloseTo(-20);
  expect(loudness[50]).toBeCloseTo(-90);
});
