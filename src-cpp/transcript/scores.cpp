#include "transcript/scores.h"

#include <algorithm>
#include <limits>

#include "transcript/prices.h"

namespace ctc::transcript {
namespace {

constexpr float kBarred = -std::numeric_limits<float>::infinity();
constexpr float kCertain = 1e6F;
// Past its cap a regret still counts a little, so that a missing letter goes where it fits best.
constexpr float kTieBreak = 1.0F / 128;
// Frames far longer than speech has are not taken at their word: they may be image columns.
constexpr double kLongestFrameSeconds = 0.08;
// People pause inside numbers more than inside words, so a long stall costs only this share there.
constexpr float kWildcardStall = 0.25F;
// A wildcard's letter that is not heard costs this share of a written one.
constexpr float kQuietLetterShare = 0.25F;

// Unlike std::min, which returns a reference, this compiles to no branch.
float Least(float a, float b) { return a < b ? a : b; }

float Capped(float regret, float cap) { return Least(regret, cap) + kTieBreak * regret; }

}  // namespace

BlockScores::BlockScores(const Speech& speech, float letters_per_token)
    : speech_(speech),
      letters_per_token_(letters_per_token),
      columns_(speech.symbols()),
      symbols_(speech.symbols()),
      loaded_at_(speech.symbols()) {
  for (uint32_t column = 0; column < speech.emissions().classes; ++column) {
    const int32_t symbol = speech.symbol_of()[column];
    if (symbol != kIgnored) columns_[symbol].push_back(column);
  }
}

void BlockScores::Load(size_t first_step, size_t count) {
  // Step 0, and those past the end of a short block, borrow a frame beside them.
  const auto frame_of = [&](size_t i) {
    return std::max<size_t>(first_step + std::min(i, count - 1), 1) - 1;
  };
  for (size_t i = 0; i < kBlockFrames; ++i) {
    frames_[i] = speech_.emissions().Row(frame_of(i));
    tops_[i] = speech_.Top(frame_of(i));
  }
  const Row silence = Regrets(kSilence);
  const Row separator = Regrets(kSeparator);
  for (size_t i = 0; i < kBlockFrames; ++i) LoadStep(i, frame_of(i), silence[i], separator[i]);
  loaded_at_[kAnyLetter] = loaded_at_[kAnything] = ++loads_;

  has_step_zero_ = first_step == 0;
  if (has_step_zero_) {
    pause_[0] = hesitation_[0] = filler_[0] = 0;
    inside_word_[0] = symbols_[kAnyLetter][0] = symbols_[kAnything][0] = kBarred;
  }
}

void BlockScores::LoadStep(size_t i, size_t frame, float silence, float separator) {
  const Run& run = speech_.RunAt(frame);
  const bool is_speech = IsSpeech(run.symbol);
  const bool is_noise = speech_.IsNoise(frame);
  const float share = 1 / static_cast<float>(run.end - run.start);
  const float clarity = speech_.Clarity(frame);
  // Larger tokens are fewer, so prices that are not paid by the token shrink to match.
  const auto seconds = static_cast<float>(std::min(speech_.frame_seconds(), kLongestFrameSeconds)) /
                       letters_per_token_;
  toll_scale_[i] = prices::kTollScale.At(clarity) / letters_per_token_;

  const float substitution = prices::kSubstitution.At(clarity) * share;
  caps_[i] = is_speech ? substitution : prices::kDeletion.At(clarity);
  certainties_[i] = is_speech ? kCertain : 1 / prices::kDoubt;
  noise_[i] = is_noise ? prices::kInNoise.At(clarity) : 0;
  entry_[i] = speech_.IsInsideWord(frame) ? -prices::kSplit.At(clarity) : 0;

  const float quiet = is_noise ? 0 : std::min(silence, separator);
  const float filler = prices::kFiller.At(clarity) * share;
  pause_[i] = -Capped(quiet, prices::kStray.At(clarity) * share);
  hesitation_[i] = pause_[i] - seconds * prices::kHesitation.At(clarity);
  filler_[i] = -std::min(quiet, filler);

  const float long_share = std::max(0.0F, 1 - prices::kLongStallSeconds * share / seconds);
  const float short_stall = is_speech ? 0 : seconds * prices::kStall.At(clarity);
  const float long_stall = is_speech ? 0 : seconds * long_share * prices::kLongStall.At(clarity);
  const float blank = std::min(silence, separator + prices::kInnerSeparator.At(clarity) * share);
  inside_word_[i] = -Capped(blank, substitution) -
                    (is_speech ? prices::kInsertion.At(clarity) * share : short_stall + long_stall);

  symbols_[kAnything][i] = -std::min(quiet, filler * prices::kAnything) - short_stall -
                           kWildcardStall * long_stall - kTieBreak;
  const bool is_onset = is_speech && frame == run.start;
  symbols_[kAnyLetter][i] = is_onset
                                ? -filler * prices::kAnyLetter
                                : symbols_[kAnything][i] - kQuietLetterShare * caps_[i] - noise_[i];
}

// These two work on local rows, which lets compilers vectorise them.
BlockScores::Row BlockScores::Regrets(int32_t symbol) const {
  Row regrets;
  regrets.fill(kWorstRegret);
  for (const uint32_t column : columns_[symbol]) {
    Row values;
    for (size_t i = 0; i < kBlockFrames; ++i) values[i] = frames_[i][column];
    for (size_t i = 0; i < kBlockFrames; ++i) {
      regrets[i] = Least(regrets[i], speech_.gain() * (tops_[i] - values[i]));
    }
  }
  return regrets;
}

void BlockScores::LoadLetter(int32_t symbol) {
  Row scores = Regrets(symbol);
  for (size_t i = 0; i < kBlockFrames; ++i) {
    scores[i] =
        -Capped(Least(scores[i], scores[i] * scores[i] * certainties_[i]), caps_[i]) - noise_[i];
  }
  if (has_step_zero_) scores[0] = kBarred;
  symbols_[symbol] = scores;
  loaded_at_[symbol] = loads_;
}

}  // namespace ctc::transcript
