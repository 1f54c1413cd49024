// node bench/accuracy/fit.mjs FOLDER [FOLDS]
// Fits the constants of lib/emissions/edge-rule.ts to a corpus in TIMIT's layout, clean and
// degraded, and reports the error on speakers that were left out of the fit.
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { loadAligner } from '../../dist/audio/index.js';
import { Acoustics } from '../../dist/emissions/acoustics.js';
import { RULE } from '../../dist/emissions/edge-rule.js';
import { edgeFinder, PAUSE, settle } from '../../dist/emissions/word-edges.js';
import { alignText, loadEmissions, saveEmissions } from '../../dist/index.js';
import { CACHE } from '../harness/cache.mjs';
import { table } from '../harness/table.mjs';
import { CONDITIONS, joinBySpeaker, RATE, readTimit } from './corpus.mjs';

// The fit starts from a rule that knows nothing, so that no held-out speaker leaks into it.
const NEUTRAL_SOUND = { rise: 2, hiss: 0, hum: 0, lead: 30, tail: 60, shift: 0 };
const NEUTRAL = {
  change: 0,
  movingAfter: 0,
  separatorShare: 0.5,
  pauseLevel: 0,
  echoDelay: 0,
  echoBlur: 0,
  loudPause: 0,
  meetingSpread: 15,
  startSpread: 30,
  endSpread: 30,
  shortestPause: 100,
};
const TIMBRE_STEPS = { rise: 0.2, hiss: 0.2, hum: 0.2, change: 0.2, movingAfter: 0.2 };
const TIME_STEPS = {
  lead: 3,
  tail: 4,
  shift: 2,
  separatorShare: 0.05,
  echoDelay: 2,
  echoBlur: 0.05,
  pauseLevel: 0.5,
  loudPause: 20,
  meetingSpread: 1,
  startSpread: 3,
  endSpread: 3,
  shortestPause: 10,
};
/** A larger error is the search's, and should not bend the rule. */
const LARGEST_ERROR_SECONDS = 0.1;

/** TIMIT's phones by the kind of sound. A stop's closure belongs to it. */
const PHONES = {
  pause: 'h# pau',
  nasal: 'm n ng em en eng nx',
  glide: 'l r w y el er axr',
  sibilant: 's z sh zh',
  fricative: 'f v th dh hh hv',
  voicedStop: 'b d g bcl dcl gcl jh dx',
  stop: 'p t k pcl tcl kcl ch',
};
const kindOf = (phone) =>
  Object.keys(PHONES).find((kind) => PHONES[kind].split(' ').includes(phone)) ?? 'vowel';

/** Phones meet four times as often as words, so they show better how sounds differ. */
function phoneBoundaries(phones) {
  return phones.slice(1).flatMap(({ text, start }, at) => {
    const before = phones[at].text;
    if (/cl (b|d|g|p|t|k|jh|ch)$|epi|^q |h# h#/.test(`${before} ${text}`)) return [];
    const left = /^(jh|ch)$/.test(before)
      ? 'sibilant'
      : /^[wy]$/.test(before)
        ? 'vowel'
        : kindOf(before);
    const right = /^(er|axr)$/.test(text) ? 'vowel' : kindOf(text);
    // The guess is off by as much as one from the model's peaks, in a fixed order.
    return { time: start, guess: start + 0.03 * Math.sin(at * 2.4), left, right };
  });
}

/** The stretches that `alignText` hands to `edgeFinder`. */
async function findPeaks(emissions, text) {
  const module = createRequire(import.meta.url)('../../dist/emissions/word-edges.js');
  const original = module.edgeFinder;
  let peaks;
  module.edgeFinder = (stretches, timeline) => original((peaks = stretches), timeline);
  await alignText(emissions, text);
  module.edgeFinder = original;
  return peaks;
}

async function listen(recordings) {
  const cases = [];
  let aligner;
  mkdirSync(CACHE, { recursive: true });
  for (const { speaker, samples, text, words, phones } of recordings) {
    for (const [condition, degrade] of Object.entries(CONDITIONS)) {
      const path = join(CACHE, `edges-${speaker}-${condition.replaceAll(' ', '-')}.npy`);
      if (!existsSync(path)) {
        aligner ??= await loadAligner({ fast: false });
        await saveEmissions(
          path,
          await aligner.emissions({ samples: degrade(samples), sampleRate: RATE }),
        );
      }
      const emissions = await loadEmissions(path);
      const peaks = await findPeaks(emissions, text);
      const labels = peaks.map(({ index }) => words[index]);
      const add = (name, weight, levels, boundaries = []) => {
        const timeline = {
          frames: emissions.dims[0],
          frameSeconds: emissions.frameSeconds,
          ...levels,
        };
        cases.push({
          speaker,
          name,
          weight,
          labels,
          boundaries,
          acoustics: Acoustics.of(timeline),
          find: edgeFinder(peaks, timeline),
        });
      };
      const { loudness, spectrum } = emissions;
      const isDry = condition === 'Clean' || condition === 'Telephone';
      add(
        condition,
        condition === 'Clean' ? 3 : condition === 'Echo' ? 2 : 1,
        { loudness, spectrum },
        isDry ? phoneBoundaries(phones) : [],
      );
      if (condition !== 'Clean') continue;
      add('Clean, with loudness but no spectrum', 0.3, { loudness });
      add('Clean, from emissions alone', 0.5, {});
    }
  }
  await aligner?.dispose();
  return cases;
}

function wordErrors({ find, labels }, rule) {
  const errors = [];
  [...find(rule)].forEach(({ start, end }, at) => {
    if (labels[at]) errors.push(Math.abs(start - labels[at].start), Math.abs(end - labels[at].end));
  });
  return errors;
}

function phoneErrors({ acoustics, boundaries }, rule) {
  const timbre = (kind) => rule.sounds[kind] ?? PAUSE;
  return boundaries.map(({ time, guess, left, right }) =>
    Math.abs(settle(acoustics, guess, 15, [timbre(left), timbre(right)], rule) - time),
  );
}

const total = (errors) =>
  errors.reduce((sum, error) => sum + Math.min(error, LARGEST_ERROR_SECONDS), 0);

/** Moves each constant that `steps` names for as long as that lowers the loss. */
function descend(rule, steps, scale, loss) {
  let best = loss();
  for (const holder of [rule, ...Object.values(rule.sounds)]) {
    for (const key of Object.keys(steps).filter((name) => name in holder)) {
      const moves = (step) => {
        const before = holder[key];
        holder[key] = Number((before + step).toFixed(2));
        const found = key === 'lead' && holder[key] < 0 ? Infinity : loss();
        if (found < best) best = found;
        else holder[key] = before;
        return holder[key] !== before;
      };
      const sign = moves(scale * steps[key]) ? 1 : -1;
      while (moves(sign * scale * steps[key]));
    }
  }
}

function fit(cases) {
  const sounds = Object.keys(RULE.sounds).map((name) => [name, { ...NEUTRAL_SOUND }]);
  const rule = { sounds: Object.fromEntries(sounds), ...NEUTRAL };
  const ofPhones = () => cases.reduce((sum, one) => sum + total(phoneErrors(one, rule)), 0);
  const ofWords = () =>
    cases.reduce((sum, one) => sum + one.weight * total(wordErrors(one, rule)), 0);
  for (const scale of [4, 4, 2]) descend(rule, TIMBRE_STEPS, scale, ofPhones);
  for (const scale of [4, 4, 2]) descend(rule, TIME_STEPS, scale, ofWords);
  descend(rule, TIMBRE_STEPS, 2, () => 2 * ofPhones() + ofWords());
  for (const scale of [2, 1]) descend(rule, TIME_STEPS, scale, ofWords);
  return rule;
}

const [folder, folds = 4] = process.argv.slice(2);
const recordings = joinBySpeaker(readTimit(folder));
const cases = await listen(recordings);
const whole = fit(cases);
console.log('Fitted on every speaker:', whole);

for (let fold = 0; fold < folds; fold++) {
  const isHeldOut = (one) =>
    recordings.findIndex(({ speaker }) => speaker === one.speaker) % folds === fold;
  const rule = fit(cases.filter((one) => !isHeldOut(one)));
  for (const one of cases.filter(isHeldOut)) one.heldOut = wordErrors(one, rule);
}
const meanMs = (errors) =>
  `${((1000 * errors.reduce((a, b) => a + b, 0)) / errors.length).toFixed(1)} ms`;
table(
  'Mean error of word edges',
  [...new Set(cases.map(({ name }) => name))].map((name) => {
    const own = cases.filter((one) => one.name === name);
    return {
      Speech: name,
      'Speakers held out': meanMs(own.flatMap(({ heldOut = [] }) => heldOut)),
      'Speakers in the fit': meanMs(own.flatMap((one) => wordErrors(one, whole))),
    };
  }),
);
