// A CTC peak is far shorter than its sound, so a word's edges have to be estimated. Each is first
// guessed from the peaks and from the kind of sound that the spelling suggests, and then, where
// there is audio, drawn to the nearby change in the sound that those two kinds would make.
import { Acoustics, CUE } from './acoustics';
import { DEFAULT_FRAME_SECONDS, type Timeline } from './described';
import {
  firstSound,
  lastSound,
  RULE,
  type Rule,
  type Sound,
  type SoundName,
  type Timbre,
} from './edge-rule';
import { LOUDNESS_SECONDS } from './loudness';

/** Frames from `start` up to but not including `end`. */
export interface FrameSpan {
  start: number;
  end: number;
}

/** A stretch of speech, from its first token's first frame to past its last token's last frame. */
export interface Peaks extends FrameSpan {
  /** The word as the model spells it, in any case. Left out where its sounds are unknown. */
  spelling?: string | undefined;
  /** The peak of the word separator that follows, where the vocabulary has one. */
  separator?: FrameSpan | undefined;
}

/** A stretch of speech in seconds. */
export interface Edges {
  start: number;
  end: number;
}

export const PAUSE: Timbre = { rise: 0, hiss: 0, hum: 0 };
/** Steps of the loudness that are searched on each side of a guess. */
const SEARCH_STEPS = 10;

const weights = new Float64Array(CUE.COUNT);
const odds = new Float64Array(2 * SEARCH_STEPS + 1);

/** Stands for a sound that the spelling does not tell. */
function averageSound({ sounds }: Rule): Sound {
  const all = Object.values(sounds);
  const mean = (key: keyof Sound): number =>
    all.reduce((sum, sound) => sum + sound[key], 0) / all.length;
  return {
    rise: mean('rise'),
    hiss: mean('hiss'),
    hum: mean('hum'),
    lead: mean('lead'),
    tail: mean('tail'),
    shift: mean('shift'),
  };
}

/**
 * Where one sound gives way to another: the median of the times around a guess, each weighted by
 * its nearness and by how well its cues fit the two sounds. `spread` is in milliseconds.
 */
export function settle(
  acoustics: Acoustics | undefined,
  guess: number,
  spread: number,
  [before, after]: [Timbre, Timbre],
  rule: Rule,
  echo = 0,
): number {
  if (!acoustics) return guess;
  weights[CUE.RISE] = after.rise - before.rise;
  weights[CUE.HISS] = after.hiss - before.hiss;
  weights[CUE.HUM] = after.hum - before.hum;
  weights[CUE.CHANGE] = rule.change;
  weights[CUE.MOVING_AFTER] = rule.movingAfter;
  weights[CUE.LEVEL_BEFORE] = before === PAUSE ? rule.pauseLevel : 0;
  weights[CUE.LEVEL_AFTER] = after === PAUSE ? rule.pauseLevel : 0;
  const trust = 1 - echo * rule.echoBlur;
  const first = Math.round(guess / LOUDNESS_SECONDS) - SEARCH_STEPS;
  let total = 0;
  for (let at = 0; at < odds.length; at++) {
    const distance = (1000 * ((first + at) * LOUDNESS_SECONDS - guess)) / spread;
    // Far from the guess this falls off linearly, so a clear cue can still win there.
    total += odds[at] = Math.exp(
      trust * acoustics.weigh(first + at, weights) - 2 * Math.sqrt(1 + distance * distance),
    );
  }
  let [at, left] = [0, total / 2];
  while (at < odds.length - 1 && left > odds[at]) left -= odds[at++];
  const median = (first + at - 0.5 + left / odds[at]) * LOUDNESS_SECONDS;
  return Number.isFinite(median) ? median : guess;
}

/** The frame, as a fraction, around which two words with no pause between them meet. */
function meetingFrame({ end, separator }: Peaks, next: Peaks, separatorShare: number): number {
  const midway = (end + next.start) / 2;
  if (!separator || separator.end > next.start) return midway;
  return midway + separatorShare * ((separator.start + separator.end) / 2 - midway);
}

/** What the rule needs to know of a word, beside its peaks. */
interface Setting {
  opening: SoundName | undefined;
  ending: SoundName | undefined;
  echo: number;
  /** How low the sound falls before the next word. */
  trough: number;
}

/** That between most words, for when there is no sound to tell. */
const USUAL_TROUGH = 0.25;

/** Does the part of `wordEdges` that no rule changes only once, so that fitting can try many rules. */
export function edgeFinder(
  words: readonly Peaks[],
  timeline: Timeline,
): (rule: Rule) => Generator<Edges> {
  const { frames, frameSeconds } = timeline;
  const acoustics = Acoustics.of(timeline);
  const stepOf = (frame: number): number => (frame * frameSeconds) / LOUDNESS_SECONDS;
  const settings: Setting[] = [];
  const settingOf = (i: number): Setting =>
    (settings[i] ??= {
      opening: firstSound(words[i].spelling),
      ending: lastSound(words[i].spelling),
      echo: acoustics?.echo(stepOf(words[i].end)) ?? 0,
      trough:
        acoustics?.trough(stepOf(words[i].end), stepOf(words[i + 1]?.start ?? words[i].end)) ??
        USUAL_TROUGH,
    });
  const duration = Math.floor(1000 * frames * frameSeconds + 1e-6) / 1000;
  const tidy = (time: number): number => Math.min(Math.round(1000 * time) / 1000, duration);
  const latestStart = (i: number): number =>
    i < words.length ? (words[i].end - 0.5) * frameSeconds : Infinity;

  return function* (rule) {
    const average = averageSound(rule);
    const sound = (name: SoundName | undefined): Sound => (name ? rule.sounds[name] : average);
    const seconds = (i: number, frame: number, milliseconds: number): number =>
      frame * frameSeconds + (milliseconds - settingOf(i).echo * rule.echoDelay) / 1000;
    const guessStart = (i: number): number =>
      i < words.length ? seconds(i, words[i].start, -sound(settingOf(i).opening).lead) : Infinity;

    let meeting: number | undefined;
    let reached = 0;
    for (let i = 0; i < words.length; i++) {
      const { opening, ending, echo, trough } = settingOf(i);
      const last = sound(ending);
      let start =
        meeting ??
        settle(acoustics, guessStart(i), rule.startSpread, [PAUSE, sound(opening)], rule, echo);
      let end = seconds(i, words[i].end, last.tail);
      // With long frames, a blank frame or two lies between most tokens and is no sign of a pause.
      const shortestPause =
        (rule.shortestPause + rule.loudPause * trough) / 1000 +
        2.5 * (frameSeconds - DEFAULT_FRAME_SECONDS);
      if (guessStart(i + 1) - end >= shortestPause) {
        meeting = undefined;
        end = settle(acoustics, end, rule.endSpread, [last, PAUSE], rule, echo);
      } else {
        const guess = seconds(
          i,
          meetingFrame(words[i], words[i + 1], rule.separatorShare),
          last.shift,
        );
        const next = sound(settingOf(i + 1).opening);
        end = meeting = settle(acoustics, guess, rule.meetingSpread, [last, next], rule, echo);
      }
      // Every word keeps at least half a frame, in order and inside the recording.
      start = Math.max(reached, Math.min(start, latestStart(i)));
      reached = Math.max(start + frameSeconds / 2, Math.min(end, latestStart(i + 1)));
      yield { start: tidy(start), end: tidy(reached) };
    }
  };
}

/**
 * Turns token peaks into times, in whole milliseconds. `words` holds every stretch of speech, in
 * order and without overlap. The times lie inside the recording, and never overlap or run backwards.
 */
export function wordEdges(words: readonly Peaks[], timeline: Timeline): Edges[] {
  return [...edgeFinder(words, timeline)(RULE)];
}
