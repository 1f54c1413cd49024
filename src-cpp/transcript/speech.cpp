#include "transcript/speech.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/errors.h"
#include "simd/rows.h"
#include "transcript/prices.h"

namespace ctc::transcript {

Speech::Speech(const Emissions& emissions, std::vector<int32_t> symbol_of, double frame_seconds,
               const std::vector<float>& activity, const Control& control)
    : emissions_(emissions),
      symbol_of_(std::move(symbol_of)),
      frame_seconds_(frame_seconds),
      activity_(activity),
      top_(emissions.frames),
      top_column_(emissions.frames),
      top_log_probability_(emissions.frames),
      clarity_(emissions.frames),
      is_noise_(emissions.frames),
      run_of_(emissions.frames) {
  const auto misfits = [&](int32_t symbol) {
    return symbol < kIgnored || symbol >= kFirstLetter + static_cast<int64_t>(symbol_of_.size());
  };
  if (symbol_of_.size() < emissions.classes ||
      emissions.frames > size_t{std::numeric_limits<int32_t>::max()} ||
      std::any_of(symbol_of_.begin(), symbol_of_.end(), misfits)) {
    throw Error(kInvalidArgument, "symbols", "they do not fit the emissions");
  }
  for (const int32_t symbol : symbol_of_) {
    if (symbol != kIgnored) symbols_ = std::max(symbols_, static_cast<size_t>(symbol) + 1);
  }
  const auto is_letter = [](int32_t symbol) { return symbol >= kFirstLetter; };
  const auto letters =
      static_cast<size_t>(std::count_if(symbol_of_.begin(), symbol_of_.end(), is_letter));
  shares_symbols_ = letters + kFirstLetter > symbols_;

  RowMaxima(emissions, top_.data(), control);
  for (uint32_t frame = 0; frame < emissions.frames; ++frame) {
    control.Check();
    const int32_t symbol = ReadFrame(frame);
    if (runs_.empty() || runs_.back().symbol != symbol) runs_.push_back({symbol, frame, frame});
    runs_.back().end = frame + 1;
    run_of_[frame] = static_cast<uint32_t>(runs_.size() - 1);
  }
  constexpr float kMostGain = 8;
  gain_ = std::clamp(prices::kSharpness / Sharpness(), 1.0F, kMostGain);
  for (size_t frame = 0; frame < frames(); ++frame) {
    control.Check();
    clarity_[frame] = WeighFrame(frame);  // Holds the confusion until MeasureClarity.
  }
  // A model of Chinese may have a separator among its tokens, and hardly ever write it.
  const auto is_separator = [](const Run& run) { return run.symbol == kSeparator; };
  has_separator_ =
      static_cast<size_t>(std::count_if(runs_.begin(), runs_.end(), is_separator)) * 30 >
      runs_.size();
  SilenceNoise();
  MeasureClarity();
}

// Returns the likeliest symbol, and corrects the frame's top where an ignored column holds it.
int32_t Speech::ReadFrame(size_t frame) {
  const float* row = emissions_.Row(frame);
  top_column_[frame] =
      static_cast<uint32_t>(std::find(row, row + emissions_.classes - 1, top_[frame]) - row);
  int32_t symbol = symbol_of_[top_column_[frame]];
  if (symbol != kIgnored && top_[frame] > kMasked) return symbol;
  symbol = kSilence;
  top_[frame] = kMasked;
  for (size_t column = 0; column < emissions_.classes; ++column) {
    if (symbol_of_[column] == kIgnored || row[column] <= top_[frame]) continue;
    top_[frame] = row[column];
    top_column_[frame] = static_cast<uint32_t>(column);
    symbol = symbol_of_[column];
  }
  return symbol;
}

// The mean regret of a letter in the frames where the model is surest.
float Speech::Sharpness() const {
  constexpr size_t kSamples = 256;
  std::vector<float> means;
  for (size_t frame = 0; frame < frames(); frame += 1 + frames() / kSamples) {
    const float* row = emissions().Row(frame);
    float sum = 1;  // Keeps the mean above zero.
    float letters = 0;
    for (size_t column = 0; column < emissions().classes; ++column) {
      if (symbol_of()[column] < kFirstLetter || row[column] == Top(frame)) continue;
      sum += std::min(kWorstRegret, Top(frame) - row[column]);
      ++letters;
    }
    means.push_back(sum / std::max(letters, 1.0F));
  }
  std::sort(means.begin(), means.end());
  return means.empty() ? prices::kSharpness : means[means.size() * 9 / 10];
}

// Notes the frame's best log-probability, and returns its confusion: the probability of all letters
// but the likeliest. Doubt between that letter and silence is only about when the letter comes.
float Speech::WeighFrame(size_t frame) {
  const float* row = emissions_.Row(frame);
  float total = 0;
  float sharpened_total = 0;
  float letters = 0;
  int32_t best_letter = kSilence;
  float best_mass = 0;
  ForEachLikely(row, emissions_.classes, top_[frame], [&](size_t column, float mass) {
    if (symbol_of_[column] == kIgnored) return;
    total += mass;
    if (gain_ > 1) mass = std::pow(mass, gain_);
    sharpened_total += mass;
    if (!IsSpeech(symbol_of_[column])) return;
    letters += mass;
    if (mass > best_mass) best_letter = symbol_of_[column];
    best_mass = std::max(best_mass, mass);
  });
  // Several columns may write that letter, such as "a" and "A".
  if (shares_symbols_) {
    best_mass = 0;
    ForEachLikely(row, emissions_.classes, top_[frame], [&](size_t column, float mass) {
      if (symbol_of_[column] == best_letter && IsSpeech(best_letter))
        best_mass += std::pow(mass, gain_);
    });
  }
  // A frame may have every column masked.
  top_log_probability_[frame] = -std::log(std::max(total, 1.0F));
  return std::max(letters - best_mass, 0.0F) / std::max(sharpened_total, 1.0F);
}

// For music and laughter a model writes the same few letters over and over, and is unsure of them:
// "ININENIN", "HA HAF A HA". Speech is more varied, and a word that is really repeated is heard
// clearly.
void Speech::SilenceNoise() {
  FindNoise(18, 4);
  FindNoise(9, 2);
  KeepWordsBesideNoise();
  for (Run& run : runs_) {
    if (is_noise_[run.start]) run.symbol = kSilence;
  }
}

// `window` heard letters in a row are noise if no more than `most_distinct` of them differ.
void Speech::FindNoise(size_t window, size_t most_distinct) {
  constexpr size_t kRare = 2;
  constexpr float kLeastConfusion = 0.1F;  // For each letter.
  constexpr double kLongestGapSeconds = 1;
  std::vector<const Run*> letters;        // Since the last long gap.
  std::vector<uint8_t> counts(symbols_);  // Of each symbol in the window.
  size_t distinct = 0;
  size_t oldest = 0;
  const auto drop_oldest = [&] { distinct -= --counts[letters[oldest++]->symbol] == 0 ? 1 : 0; };
  for (const Run& run : runs_) {
    if (!IsSpeech(run.symbol)) continue;
    const bool follows_gap =
        !letters.empty() && (run.start - letters.back()->end) * frame_seconds_ > kLongestGapSeconds;
    while (letters.size() - oldest >= (follows_gap ? 1 : window)) drop_oldest();
    letters.push_back(&run);
    distinct += counts[run.symbol]++ == 0 ? 1 : 0;
    if (letters.size() - oldest < window || distinct > most_distinct) continue;
    // From a rare letter outwards, the ends of the window are of the speech beside the noise.
    size_t first = oldest;
    size_t last = letters.size() - 1;
    for (size_t depth = 0; depth < window / 3; ++depth) {
      const size_t late = letters.size() - 1 - depth;
      if (counts[letters[oldest + depth]->symbol] <= kRare) first = oldest + depth + 1;
      if (counts[letters[late]->symbol] <= kRare) last = late - 1;
    }
    const float* confusion = clarity_.data();
    if (std::accumulate(confusion + letters[first]->start, confusion + letters[last]->end, 0.0F) >
        kLeastConfusion * static_cast<float>(window)) {
      MarkNoise(letters[first]->start, letters[last]->end);
    }
  }
}

// A word may share a letter with the noise beside it, as in "A A A AS". A heard word of which at
// least half is speech is speech throughout.
void Speech::KeepWordsBesideNoise() {
  uint32_t start = 0;
  uint32_t end = 0;
  size_t letters = 0;
  size_t noisy = 0;
  for (const Run& run : runs_) {
    if (IsSpeech(run.symbol)) {
      if (letters++ == 0) start = run.start;
      end = run.end;
      noisy += is_noise_[run.start];
    }
    if (run.symbol != kSeparator && &run != &runs_.back()) continue;
    if (noisy > 0 && 2 * noisy <= letters) std::fill(&is_noise_[start], is_noise_.data() + end, 0);
    letters = noisy = 0;
  }
}

// Noise goes on past its last letter, until the model is sure of silence or hears a letter again.
void Speech::MarkNoise(size_t start, size_t end) {
  const auto is_unsure_blank = [&](size_t frame) {
    return !IsSpeech(RunAt(frame).symbol) && clarity_[frame] > 0.001F;
  };
  while (start > 0 && is_unsure_blank(start - 1)) --start;
  while (end < frames() && is_unsure_blank(end)) ++end;
  std::fill(is_noise_.data() + start, is_noise_.data() + end, 1);
}

// Clarity falls as the confusion for each heard letter rises. Both are summed over the frames
// around, with weights that fade with distance: forwards in one pass, and backwards in another.
void Speech::MeasureClarity() {
  struct Sums {
    float confusion = 0;
    float letters = 0;
  };
  constexpr double kFadeSeconds = 2;
  // Clean speech has about 0.02 of confusion for each letter, another language 0.4, and song 1.
  constexpr float kHalfClear = 0.15F;
  // Counted as heard without confusion, so that silence is clear.
  constexpr float kPriorLetters = 2;
  const auto fade = static_cast<float>(std::exp(-frame_seconds_ / kFadeSeconds));
  const auto add = [&](Sums& sums, size_t frame) {
    const bool is_onset = IsSpeech(RunAt(frame).symbol) && RunAt(frame).start == frame;
    // The floor keeps long silences from fading into subnormal numbers, which are slow.
    sums = {fade * sums.confusion + clarity_[frame] + 1e-20F,
            fade * sums.letters + (is_onset ? 1 : 1e-20F)};
  };
  Buffer<Sums> before(frames());
  Sums sums;
  for (size_t frame = 0; frame < frames(); ++frame) {
    if (IsNoise(frame)) clarity_[frame] = 0;
    before[frame] = sums;
    add(sums, frame);
  }
  sums = {};
  for (size_t frame = frames(); frame-- > 0;) {
    add(sums, frame);
    const float ratio = (before[frame].confusion + sums.confusion) /
                        (before[frame].letters + sums.letters + kPriorLetters) / kHalfClear;
    clarity_[frame] = 1 / (1 + ratio * ratio);
  }
}

bool Speech::IsInsideWord(size_t frame) const {
  const Run* run = &RunAt(frame);
  const Run* before = run->start < frame ? run : run - (run > runs_.data() ? 1 : 0);
  if (before->symbol == kSilence && before > runs_.data()) --before;
  const Run* after = run->symbol == kSilence && run < &runs_.back() ? run + 1 : run;
  return has_separator_ && frame > 0 && IsSpeech(before->symbol) && IsSpeech(after->symbol) &&
         after->start <= before->end + kWordGapSeconds / frame_seconds_;
}

float Speech::LogProbability(size_t frame, int32_t first, int32_t last) const {
  const float* row = emissions_.Row(frame);
  float chosen = 0;
  for (size_t column = 0; column < emissions_.classes; ++column) {
    const int32_t symbol = symbol_of_[column];
    if (symbol >= first && symbol <= last) chosen += std::exp(row[column] - top_[frame]);
  }
  return chosen > 0 ? std::clamp(std::log(chosen) + top_log_probability_[frame],
                                 kLowestLogProbability, 0.0F)
                    : kLowestLogProbability;
}

}  // namespace ctc::transcript
