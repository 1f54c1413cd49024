// The kinds of sound that a word may begin or end with, and how each moves the edge that it touches.

/** How a sound differs from a pause, as weights of the cues in acoustics.ts. */
export interface Timbre {
  rise: number;
  hiss: number;
  hum: number;
}

/** Times are in milliseconds. */
export interface Sound extends Timbre {
  /** How long it starts before its peak, after a pause. */
  lead: number;
  /** How long it lasts past its peak, before a pause. */
  tail: number;
  /** How much later two words meet when it closes the first. */
  shift: number;
}

/** Fitted by bench/accuracy/fit.mjs, which also reports the error on held-out speakers. */
export const RULE = {
  sounds: {
    vowel: { rise: 6.4, hiss: -1.6, hum: -0.4, lead: 42, tail: 48, shift: -20 },
    nasal: { rise: 2.4, hiss: -0.4, hum: 2.8, lead: 21, tail: 84, shift: -2 },
    glide: { rise: 5.2, hiss: -1.2, hum: 1.6, lead: 36, tail: 36, shift: -24 },
    sibilant: { rise: 3.6, hiss: 5.6, hum: -3.2, lead: 57, tail: 156, shift: 12 },
    fricative: { rise: 1.2, hiss: 2.8, hum: -0.8, lead: 15, tail: 120, shift: 2 },
    voicedStop: { rise: 0, hiss: 0, hum: -0.8, lead: 3, tail: 120, shift: 16 },
    stop: { rise: -0.8, hiss: 0.4, hum: -0.8, lead: 18, tail: 100, shift: 8 },
  },
  /** The weights of the cues that mark an edge between any two sounds. */
  change: 4,
  movingAfter: -0.8,
  /** The weight of the level on the side where a pause should be. */
  pauseLevel: -3.5,
  /** Where two words meet, from midway between their peaks (0) to the separator's centre (1). */
  separatorShare: 0.7,
  /** How much later the model hears everything in an echoing room. */
  echoDelay: 14,
  /** How much less the cues tell there, as a share of their weight. */
  echoBlur: 0.15,
  /** How far a guess tends to be off: where two words meet, and at a pause. */
  meetingSpread: 19,
  startSpread: 36,
  endSpread: 66,
  /** A shorter silence is the closure of a stop or a catch in the voice, and belongs to a word. */
  shortestPause: 60,
  /** How much longer it must be if the sound does not fall at all. */
  loudPause: 80,
};

export type Rule = typeof RULE;
export type SoundName = keyof Rule['sounds'];
type Spellings = readonly (readonly [RegExp, SoundName])[];

// The first match wins. A final E after a consonant is usually silent.
const OPENINGS: Spellings = [
  [/^(?:onc?e|u[bnst][aeiou]|eu|[lrwy])/i, 'glide'],
  [/^[aeiou]/i, 'vowel'],
  [/^(?:[mn]|kn)/i, 'nasal'],
  [/^(?:[sz]|c[eiy])/i, 'sibilant'],
  [/^(?:[fhv]|[pt]h)/i, 'fricative'],
  [/^[bdgj]/i, 'voicedStop'],
  [/^[a-z]/i, 'stop'],
];
const ENDINGS: Spellings = [
  [/(?:[sxz]|[cs]h|[cgsz]e)$/i, 'sibilant'],
  [/(?:[fv]e?|th)$/i, 'fricative'],
  [/(?:[mn]|ng|mb|[aeiouy].?[mn]e)$/i, 'nasal'],
  [/(?:[bdg]|[aeiouy].?[bd]e)$/i, 'voicedStop'],
  [/(?:[ckpqt]|[aeiouy].?[kpt]e)$/i, 'stop'],
  [/[lr]e?$/i, 'glide'],
  [/[a-z]$/i, 'vowel'],
];
/** The patterns look no further than this into a spelling. */
const END_LETTERS = 4;

function soundOf(letters: string, spellings: Spellings): SoundName | undefined {
  for (const [pattern, name] of spellings) if (pattern.test(letters)) return name;
  return undefined;
}

/** Undefined for a spelling in another script. */
export function firstSound(spelling = ''): SoundName | undefined {
  return soundOf(spelling, OPENINGS);
}

export function lastSound(spelling = ''): SoundName | undefined {
  return soundOf(spelling.slice(-END_LETTERS), ENDINGS);
}
