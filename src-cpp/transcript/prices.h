#pragma once

#include <array>

// The prices of the transcript search, in nats, for one letter unless they say otherwise.
//
// Where the model hears clearly, a text that disagrees with it is probably wrong, so disagreement
// is dear. Where it hears badly, disagreement says little: an unheard letter then costs hardly more
// than a skipped one, and leaving the text costs more, so words stay and are timed.
namespace ctc::transcript::prices {

// A price at each end of Speech::Clarity, and in proportion between them.
struct ByClarity {
  float clear;
  float unclear;

  constexpr float At(float clarity) const { return unclear + (clear - unclear) * clarity; }
};

// A letter's mean regret where a model is surest. Softer models' regrets are scaled up to it.
inline constexpr float kSharpness = 14;

// The most that a heard letter costs when the text has another one.
inline constexpr ByClarity kSubstitution = {8, 2};
// The most that a written letter costs when nothing is heard.
inline constexpr ByClarity kDeletion = {14, 1.8F};
// Slurred speech comes out as unsure blanks. There a regret r below this costs r * r / kDoubt.
inline constexpr float kDoubt = 15;
// Added for a written letter in music or laughter. Badly heard speech can be taken for those.
inline constexpr ByClarity kInNoise = {8, 1};

// The most that a heard letter costs between words, and in a longer stretch of extra speech.
inline constexpr ByClarity kStray = {3.5F, 2.2F};
inline constexpr ByClarity kFiller = {2, 1};
// Inside a word it costs as a substitution, and this more, so that a false start stays outside.
inline constexpr ByClarity kInsertion = {2, 0.2F};
// As multiples of kFiller: a heard letter that a wildcard expects, and any other that it takes.
// Both are above 1, so a wildcard gains only where it saves leaving the text.
inline constexpr float kAnyLetter = 1.1F;
inline constexpr float kAnything = 1.3F;

// A word separator heard inside a word, and a word that starts where none was heard.
inline constexpr ByClarity kInnerSeparator = {4, 0.5F};
inline constexpr ByClarity kSplit = {4, 0};

// Silence, by the second: between two words of a clause, and inside a word. Past
// kLongStallSeconds in a row the latter is a pause, and costs more.
inline constexpr ByClarity kHesitation = {2, 0.5F};
inline constexpr ByClarity kStall = {4, 2};
inline constexpr ByClarity kLongStall = {40, 4};
inline constexpr float kLongStallSeconds = 0.25F;

// A written letter that is skipped.
inline constexpr float kSkip = 1;
// Leaving the text, and coming back to it, by the kind of Boundary. Extra speech adds kFillerToll
// at each end, and kTollScale multiplies the sum.
inline constexpr std::array<float, 5> kToll = {8.5F, 8.5F, 7, 4, 0.5F};
inline constexpr float kFillerToll = 4;
inline constexpr ByClarity kTollScale = {1, 2.5F};

}  // namespace ctc::transcript::prices
