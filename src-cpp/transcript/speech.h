#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/buffer.h"
#include "core/control.h"
#include "core/emissions.h"
#include "transcript/script.h"

namespace ctc::transcript {

// Letters further apart than this are not of one word.
inline constexpr double kWordGapSeconds = 0.2;
// From this clarity up, the best path times a word as well as any other could.
inline constexpr float kClear = 0.8F;
inline constexpr float kWorstRegret = 32;
inline constexpr float kLowestLogProbability = -100;

// Consecutive frames whose likeliest symbol is the same.
struct Run {
  int32_t symbol;
  uint32_t start;
  uint32_t end;
};

// The emissions by symbol, and their greedy hypothesis. Logits serve as well as log-probabilities.
class Speech {
 public:
  // `symbol_of` has one entry a column. Throws an Error for NaN and +Infinity.
  Speech(const Emissions& emissions, std::vector<int32_t> symbol_of, double frame_seconds,
         const std::vector<float>& activity, const Control& control);

  const Emissions& emissions() const { return emissions_; }
  size_t frames() const { return emissions_.frames; }
  double frame_seconds() const { return frame_seconds_; }
  size_t symbols() const { return symbols_; }
  const std::vector<int32_t>& symbol_of() const { return symbol_of_; }

  const std::vector<Run>& runs() const { return runs_; }
  const Run& RunAt(size_t frame) const { return runs_[run_of_[frame]]; }
  uint32_t TopColumn(size_t frame) const { return top_column_[frame]; }
  float Top(size_t frame) const { return top_[frame]; }

  // How well the model hears around a frame: near 1 in clean speech and in silence, and near 0 in
  // loud noise, song or another language.
  float Clarity(size_t frame) const { return clarity_[frame]; }

  // How loud a frame is among those around it, from 0 to 1. Below 0 it is far too quiet for speech.
  std::optional<float> Activity(size_t frame) const {
    if (frame >= activity_.size()) return std::nullopt;
    return activity_[frame] > -1 ? std::min(activity_[frame], 1.0F) : -1;
  }

  // Whether a frame holds music or laughter. Any letter that the model wrote there counts as
  // silence.
  bool IsNoise(size_t frame) const { return is_noise_[frame] != 0; }

  // Whether a frame lies between two heard letters that nothing parts.
  bool IsInsideWord(size_t frame) const;

  // What regrets are multiplied by, to make those of a soft model like those of a sharp one.
  float gain() const { return gain_; }

  // The log-probability of a frame's likeliest column.
  float TopLogProbability(size_t frame) const { return top_log_probability_[frame]; }
  // The natural log of a frame's probability for any symbol from `first` to `last`. Finite.
  float LogProbability(size_t frame, int32_t first, int32_t last) const;

 private:
  int32_t ReadFrame(size_t frame);
  float Sharpness() const;
  float WeighFrame(size_t frame);
  void SilenceNoise();
  void FindNoise(size_t window, size_t most_distinct);
  void MarkNoise(size_t start, size_t end);
  void KeepWordsBesideNoise();
  void MeasureClarity();

  Emissions emissions_;
  std::vector<int32_t> symbol_of_;
  double frame_seconds_;
  const std::vector<float>& activity_;
  size_t symbols_ = kFirstLetter;
  float gain_ = 1;
  bool shares_symbols_ = false;
  bool has_separator_ = false;
  Buffer<float> top_;
  Buffer<uint32_t> top_column_;
  Buffer<float> top_log_probability_;
  Buffer<float> clarity_;
  std::vector<uint8_t> is_noise_;
  Buffer<uint32_t> run_of_;
  std::vector<Run> runs_;
};

}  // namespace ctc::transcript
