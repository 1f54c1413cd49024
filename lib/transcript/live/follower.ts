// Follows a reader through a text. Each step runs the whole-file search on the last few seconds and
// the next few words, and makes final the words that later sound can no longer move.
import { Pacer } from '../../core/pacer';
import { type AudioEmissions, checkEmissions } from '../../emissions/described';
import { SCRIPT } from '../../text/symbols';
import type { Placement } from '../addon';
import { roundSeconds } from '../characters';
import { agreement, evidence, sumMatches } from '../confidence';
import type { ScriptWord } from '../script';
import { searchWords, type SpelledText, spellText } from '../search-text';
import { unspokenWord } from '../transcript';
import type { TextOptions, TimedText, Word } from '../types';
import { chanceLetters, Locator } from './locator';
import { RecentFrames } from './recent-frames';

/** What has become known since the last update. */
export interface FollowUpdate {
  /** The words that have just become final, in the order of the text. Often there are none. */
  words: Word[];
  /** A guess at the index of the word being said, or in a pause the next one. It may go back. */
  position: number;
}

/** A backlog is searched this much at a time, so that each jump in it is found. */
const STRIDE_SECONDS = 1;
/** Final words are searched again for this long, as context for those after them. */
const CONTEXT_SECONDS = 2;
/** Each step searches at most this much speech that has found no place in the text yet. */
const SEARCHED_SECONDS = 15;
/** Such speech is kept for this long, for one more search when the reader has been found again. */
const KEPT_SECONDS = 300;
/** How much text is searched for each second of sound: twice what a fast reader says, and some more. */
const [LETTERS_A_SECOND, SPARE_LETTERS] = [40, 100];
/** However far a reader has strayed, this many well heard letters show that they are back. */
const MOST_DOUBT = 12;
/** A letter that was not heard as written undoes this many that were. */
const MISS_WEIGHT = 1.25;
/** How many letters at the start of a sentence may have been misheard when the reader is found in it. */
const LEAD_IN_LETTERS = 30;
/** With no more letters of a word to come, the reader is about to be in the next. */
const LEAD_LETTERS = 4;
/** With no letter for this long, the reader has paused. */
const PAUSE_SECONDS = 0.4;

/** A word of the text, and a frame before it is said. */
interface Mark {
  word: number;
  frame: number;
}

/** A word that takes some speech. Its times count from the start of the stream. */
interface Said {
  index: number;
  word: Word & { start: number; end: number };
  /** Whether it, with the words before it, was heard well enough to rule out other speech. */
  isSure: boolean;
}

/** What one search made of the speech after the last final word. */
interface Reading {
  from: Mark;
  said: Said[];
  /** Those of the last word, if the sound ends inside it. */
  tokensToCome: number;
  heard: Placement['heard'];
}

export class Follower {
  readonly frames: RecentFrames;
  private readonly words: readonly ScriptWord[];
  private readonly lettersPerToken: number;
  /** Words before this have been handed out. */
  private reported = 0;
  /** The reader's next word, and the second at which the one before it ended. Behind `reported` in a repeat. */
  private next = { word: 0, seconds: 0 };
  /** The starts of the latest final words, oldest first. The search begins at the first. */
  private context: Mark[] = [{ word: 0, frame: 0 }];
  /** Frames before this have been searched. */
  private now = 0;
  private position = 0;

  private constructor(
    private readonly spelled: SpelledText,
    private readonly locator: Locator,
    private readonly model: AudioEmissions,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.frames = new RecentFrames(model);
    this.words = spelled.words;
    this.lettersPerToken = spelled.alphabet.lettersPerToken;
  }

  /** @param model Any output of the model, for its description. */
  static async start(text: string, model: AudioEmissions, options: TextOptions) {
    const { language, signal } = options;
    const spelled = await spellText(checkEmissions(model, { language }), text, options);
    return new Follower(spelled, await Locator.of(spelled, new Pacer(signal)), model, signal);
  }

  /** Reads the new `frames`. A word is final only once `margin` frames have followed it. */
  async advance(margin: number): Promise<FollowUpdate> {
    const { frameSeconds } = this.model;
    const words: Word[] = [];
    while (this.now < this.frames.end) {
      this.now = Math.min(this.now + Math.ceil(STRIDE_SECONDS / frameSeconds), this.frames.end);
      const reading = await this.findReader();
      const { said, tokensToCome } = reading;
      const isFinal = ({ word, isSure }: Said, at: number) =>
        isSure &&
        word.end <= (this.now - margin) * frameSeconds &&
        !(tokensToCome > 0 && at === said.length - 1);
      const count = said.findLastIndex(isFinal) + 1;
      if (count > 0 && !this.followsOn(reading)) await this.catchUp(said[0], words);
      this.accept(reading, count, words);
      this.moveTo(this.guessPosition(reading));
      this.forget();
    }
    return { words, position: this.position };
  }

  /** The sound has ended: gives all the words that are left. */
  async finish(margin: number): Promise<FollowUpdate> {
    const { words } = await this.advance(margin);
    const open = this.now > this.context[0].frame ? await this.findReader() : undefined;
    const last = open?.said.at(-1);
    if (open && last) {
      // With a closed end, a last word that was cut off is either timed whole or left out.
      const reading = await this.read(open.from, { word: last.index + 1, frame: this.now });
      if (reading.said.length > 0 && !this.followsOn(reading))
        await this.catchUp(reading.said[0], words);
      this.accept(reading, reading.said.length, words);
    }
    await this.catchUp(undefined, words);
    this.moveTo(this.next.word - 1);
    this.skipTo(this.words.length, words);
    return { words, position: this.position };
  }

  /** Reads on from the last final word or, if the latest speech does not fit there, from where it does. */
  private async findReader(): Promise<Reading> {
    const home = await this.read(this.context[0]);
    // The words before a jump become final first.
    if (home.said.some(({ isSure }) => isSure)) return home;
    const { frameSeconds } = this.model;
    const lostAt = Math.max(Math.ceil(this.next.seconds / frameSeconds), home.from.frame);
    const heard = lettersFrom(home.heard, lostAt - home.from.frame);
    const sighting = this.locator.find(heard, this.next.word);
    if (!sighting) return home;

    let { word } = sighting;
    const leadIn = Math.min(sighting.unmatched * this.lettersPerToken, LEAD_IN_LETTERS);
    const { sentence } = this.words[word];
    while (
      this.words[word - 1]?.sentence === sentence &&
      this.locator.letters(word, sighting.word) < 2 * leadIn
    )
      word--;
    const away = await this.read({ word, frame: lostAt });
    return away.said.length > 0 ? away : home;
  }

  /** Whether a reading covered all the text and all the sound since the last final word. */
  private followsOn({ from }: Reading): boolean {
    return from === this.context[0] && from.frame * this.model.frameSeconds <= this.next.seconds;
  }

  /**
   * The reader was lost, and has been found at a word, or the sound has ended. The text in between
   * may have been sung or badly heard, and not skipped. With both ends known, a search can tell.
   */
  private async catchUp(found: Said | undefined, out: Word[]): Promise<void> {
    const { frameSeconds } = this.model;
    const frame = Math.max(Math.ceil(this.next.seconds / frameSeconds), this.frames.start);
    const to = found
      ? { word: found.index, frame: Math.floor(found.word.start / frameSeconds) }
      : { word: this.words.length, frame: this.now };
    if (to.word <= this.reported || to.frame <= frame) return;
    const reading = await this.read({ word: this.next.word, frame }, to);
    const match = sumMatches(reading.said.map(({ word }) => evidence.get(word)!.own));
    if (match.agreed * this.lettersPerToken >= MOST_DOUBT && agreement(match) >= 0.5)
      this.accept(reading, reading.said.length, out);
  }

  /** Searches between two marks. With no second, it takes all the sound, which may stop anywhere. */
  private async read(from: Mark, to?: Mark): Promise<Reading> {
    const timeline = this.frames.between(from.frame, to?.frame ?? this.now);
    const { frames, frameSeconds } = timeline;
    const letters = SPARE_LETTERS + LETTERS_A_SECOND * frames * frameSeconds;
    let end = from.word;
    while (end < (to?.word ?? this.words.length) && this.locator.letters(from.word, end) < letters)
      end++;
    const words = this.words.slice(from.word, end);
    const { transcript, placement } = await searchWords(
      timeline,
      () => ({ ...this.spelled, words }),
      {
        openEnded: !to,
        signal: this.signal,
      },
    );
    const { start } = placement.tokens;
    return {
      from,
      said: this.weigh(from, transcript.words),
      tokensToCome: start.filter((frame) => frame === frames).length,
      heard: placement.heard,
    };
  }

  /**
   * Lists the spoken words that are not final yet. Other speech can match a word or two by chance,
   * so whatever departs from the text raises a doubt, which only well heard letters take away.
   */
  private weigh(from: Mark, words: Word[]): Said[] {
    const { lettersPerToken } = this;
    const isHome = from === this.context[0];
    const most = MOST_DOUBT + (isHome ? 0 : 2 * chanceLetters(from.word - this.next.word));
    let doubt = isHome ? 0 : most;
    const said: Said[] = [];
    for (
      let index = isHome ? this.next.word : from.word;
      index < from.word + words.length;
      index++
    ) {
      const word = words[index - from.word];
      const { own, extra } = evidence.get(word) ?? {};
      const strayed = own
        ? (extra?.tokens ?? 0) * lettersPerToken
        : this.locator.letters(index, index + 1);
      doubt = Math.min(doubt + strayed, most);
      if (!own || word.start === null) continue;
      const gain = (own.agreed - MISS_WEIGHT * (own.tokens - own.agreed)) * lettersPerToken;
      doubt = Math.min(Math.max(doubt - gain, 0), most);
      for (const piece of [word, ...word.characters])
        delay(piece, from.frame * this.model.frameSeconds);
      said.push({ index, word: word as Said['word'], isSure: doubt === 0 && gain > 0 });
    }
    return said;
  }

  /** Makes the first words of a reading final, and adds those that are new to `out`. */
  private accept({ from, said }: Reading, count: number, out: Word[]): void {
    if (count === 0) return;
    if (from !== this.context[0]) this.context = [from];
    for (const { index, word } of said.slice(0, count)) {
      // Midway through a pause, or where the two words meet.
      const before = Math.max((this.next.seconds + word.start) / 2, word.start - 0.2);
      const frame = Math.max(Math.floor(before / this.model.frameSeconds), from.frame);
      this.context.push({ word: index, frame });
      startAfter(word, this.next.seconds);
      this.next = { word: index + 1, seconds: word.end };
      if (index < this.reported) continue;
      this.skipTo(index, out);
      out.push(word);
      this.reported++;
    }
  }

  private skipTo(index: number, out: Word[]): void {
    while (this.reported < index) out.push(unspokenWord(this.words[this.reported++]));
  }

  /** The model writes a letter late and the guess has to last a step, so it runs a little ahead. */
  private guessPosition({ from, said, tokensToCome, heard }: Reading): number {
    const { frameSeconds } = this.model;
    const last = said.at(-1);
    let index = last?.index ?? this.next.word - 1;
    const end = (last?.word.end ?? this.next.seconds) / frameSeconds - from.frame;
    const strays = lettersFrom(heard, end);
    const isSpeaking =
      lettersFrom(heard, this.now - from.frame - PAUSE_SECONDS / frameSeconds).length > 0;
    let lettersToCome = (tokensToCome - strays.length) * this.lettersPerToken;
    if (!isSpeaking || lettersToCome < -MOST_DOUBT) return index + Number(tokensToCome === 0);
    // A few letters that fit nothing yet are most often the next words, badly heard.
    while (lettersToCome < 0 && index + 1 < this.words.length)
      lettersToCome += this.locator.letters(++index, index + 1);
    return index + Number(lettersToCome <= LEAD_LETTERS);
  }

  private moveTo(index: number): void {
    this.position = Math.max(Math.min(index, this.words.length - 1), 0);
  }

  /** Drops the frames that no later search needs, which keeps the work of each step bounded. */
  private forget(): void {
    const { frameSeconds } = this.model;
    const contextStart = (this.next.seconds - CONTEXT_SECONDS) / frameSeconds;
    while (this.context.length > 1 && this.context[1].frame <= contextStart) this.context.shift();
    const oldest = this.now - Math.ceil(SEARCHED_SECONDS / frameSeconds);
    if (this.context[0].frame < oldest) {
      const frame = Math.max(oldest, Math.floor(this.next.seconds / frameSeconds));
      this.context = [{ word: this.next.word, frame }];
    }
    const lostAt = Math.max(this.next.seconds, this.now * frameSeconds - KEPT_SECONDS);
    this.frames.dropBefore(Math.min(this.context[0].frame, Math.floor(lostAt / frameSeconds)));
  }
}

/** The symbols of the letters that were heard from a frame on. */
function lettersFrom({ symbol, start }: Placement['heard'], frame: number): Int32Array {
  return symbol.filter((heard, row) => heard >= SCRIPT.FIRST_LETTER && start[row] >= frame);
}

function delay(piece: TimedText, seconds: number): void {
  if (piece.start === null || piece.end === null) return;
  piece.start = roundSeconds(piece.start + seconds);
  piece.end = roundSeconds(piece.end + seconds);
}

/** The word before was handed out with its end, so it is this one that gives way. */
function startAfter(word: Said['word'], seconds: number): void {
  if (word.start >= seconds) return;
  for (const piece of [word, ...word.characters]) {
    if (piece.start === null || piece.end === null) continue;
    piece.start = Math.max(piece.start, seconds);
    piece.end = Math.max(piece.end, roundSeconds(seconds + 0.01));
  }
}
