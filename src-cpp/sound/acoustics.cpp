#include "sound/acoustics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "sound/bands.h"

namespace ctc::sound {
namespace {

constexpr size_t kBands = BandMeter::kBands;
constexpr float kSilenceDb = -200;
// Sound this far under the loudest nearby is all alike, whether it is a hum or a digital zero.
constexpr float kRangeDb = 45;
// A change of level that counts as most of a clear one.
constexpr float kTellingDb = 5;
// Steps that a cue looks at on each side.
constexpr size_t kReach = 4;
// How many blocks on each side are "nearby", for each measure.
constexpr size_t kPeakBlocks = 3;
constexpr size_t kEchoBlocks = 8;
constexpr size_t kActivityBlocks = 10;

// The loudness, and then the bands, which all equal it where there is no spectrum.
using Step = std::array<float, 1 + kBands>;
using Window = std::array<Step, kBlockSteps + 2 * kReach>;

float Finite(float level) { return std::abs(level) < -kSilenceDb ? level : kSilenceDb; }

Step StepAt(const Levels& levels, size_t step) {
  step = std::min(step, levels.steps - 1);
  Step values;
  values.fill(levels.loudness[step]);
  if (levels.spectrum != nullptr) std::copy_n(levels.spectrum + step * kBands, kBands, &values[1]);
  for (float& value : values) value = Finite(value);
  return values;
}

template <typename T>
std::pair<const T*, const T*> Nearby(const std::vector<T>& blocks, size_t block, size_t reach) {
  return {blocks.data() + block - std::min(block, reach),
          blocks.data() + std::min(block + reach + 1, blocks.size())};
}

Step Louder(Step a, const Step& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] = std::max(a[i], b[i]);
  return a;
}

// For each block, the level in each channel under which its surroundings' sound is all alike.
std::vector<Step> FindFloors(const Levels& levels, size_t blocks) {
  std::vector<Step> peaks(blocks);
  for (size_t step = 0; step < levels.steps; ++step) {
    Step& peak = peaks[step / kBlockSteps];
    peak = step % kBlockSteps == 0 ? StepAt(levels, step) : Louder(peak, StepAt(levels, step));
  }
  std::vector<Step> floors(blocks);
  for (size_t block = 0; block < blocks; ++block) {
    const auto [first, end] = Nearby(peaks, block, kPeakBlocks);
    floors[block] = std::accumulate(first, end, *first, Louder);
    for (float& level : floors[block]) level -= kRangeDb;
  }
  return floors;
}

std::vector<float> MeasureEcho(const Levels& levels, const std::vector<Step>& floors) {
  std::vector<float> rises(floors.size());
  std::vector<float> falls(floors.size());
  for (size_t step = kReach; step < levels.steps; ++step) {
    const size_t block = step / kBlockSteps;
    const auto loudness = [&](size_t at) {
      return std::max(Finite(levels.loudness[at]), floors[block][0]);
    };
    const float slope = loudness(step) - loudness(step - kReach);
    (slope > 0 ? rises : falls)[block] += slope * slope;
  }
  std::vector<float> echo(floors.size());
  for (size_t block = 0; block < echo.size(); ++block) {
    const auto sum = [&](const std::vector<float>& slopes) {
      const auto [first, end] = Nearby(slopes, block, kEchoBlocks);
      return std::accumulate(first, end, 1.0F);
    };
    echo[block] = std::clamp(std::log(sum(rises) / sum(falls)), 0.0F, 1.5F);
  }
  return echo;
}

// Takes from each step the power that is an echo of earlier ones, which would fill in the falls.
class EchoRemover {
 public:
  Step Next(Step levels, float echo) {
    constexpr float kNatsPerDb = 0.230259F;
    for (size_t i = 0; i < levels.size(); ++i) {
      const float power = std::exp(kNatsPerDb * levels[i]);
      const float direct = std::max(power - kEchoShare * echo * late_[i], kLeastDirect * power);
      levels[i] = std::log(direct) / kNatsPerDb;
      late_[i] = kDecay * late_[i] + (1 - kDecay) * std::exchange(previous_[i], power);
    }
    return levels;
  }

 private:
  static constexpr float kDecay = 0.8F;  // In one step: 60 dB in 0.6 s, as in an ordinary room.
  static constexpr float kEchoShare = 0.5F;
  static constexpr float kLeastDirect = 0.1F;

  Step previous_{};
  Step late_{};  // The fading mean power of the steps before that one.
};

Window AboveFloor(Window window, const Step& floor) {
  for (Step& step : window) {
    for (size_t i = 0; i < step.size(); ++i) step[i] = std::max(step[i] - floor[i], 0.0F);
  }
  return window;
}

float Squash(float decibels) {
  return decibels / std::sqrt(kTellingDb * kTellingDb + decibels * decibels);
}

float Rise(const Step* at, size_t channel) {
  return (at[0][channel] + at[1][channel] - at[-1][channel] - at[-2][channel]) / 2;
}

void WriteCues(const Step* at, uint8_t* out) {
  float mean_rise = 0;
  float change = 0;
  for (size_t band = 1; band <= kBands; ++band) {
    mean_rise += Rise(at, band) / kBands;
    change += std::abs(at[0][band] - at[-1][band]) / kBands;
  }
  std::array<float, kCues> cues{};
  cues[kRise] = Squash(Rise(at, 0));
  cues[kHiss] = Squash(Rise(at, kBands) - mean_rise);
  cues[kHum] = Squash(Rise(at, 1) - mean_rise);
  cues[kChange] = Squash(change);
  cues[kMovingAfter] = std::abs(Squash(Rise(at + 2, 0)));
  cues[kLevelBefore] = (at[-1][0] + at[-3][0]) / 2 / kRangeDb;
  cues[kLevelAfter] = (at[0][0] + at[2][0]) / 2 / kRangeDb;
  for (size_t cue = 0; cue < kCues; ++cue)
    out[cue] = static_cast<uint8_t>(kCueUnit * (1 + cues[cue] + 0.5F / kCueUnit));
}

std::vector<float> MeasureActivity(const Levels& levels, size_t frames, double steps_per_frame,
                                   const Control& control) {
  constexpr size_t kSpeechBands = 4;    // Speech has most of its power in these.
  constexpr float kSpeechRangeDb = 25;  // Little of it is further under its loudest sound.
  constexpr float kLeastRangeDb = 8;    // Steady noise wavers by about this much.
  const auto block_frames = static_cast<size_t>(std::ceil(kBlockSteps / steps_per_frame));
  std::vector<float> activity(frames);
  std::vector<float> lows((frames + block_frames - 1) / block_frames, -kSilenceDb);
  std::vector<float> highs(lows.size(), kSilenceDb);
  for (size_t frame = 0; frame < frames; ++frame) {
    control.Check();
    const size_t first =
        std::max<size_t>(static_cast<size_t>(static_cast<double>(frame) * steps_per_frame), 1) - 1;
    const size_t count = static_cast<size_t>(steps_per_frame) + 2;
    for (size_t step = first; step < first + count; ++step) {
      const Step values = StepAt(levels, step);
      activity[frame] += std::accumulate(&values[1], &values[1 + kSpeechBands], 0.0F) /
                         static_cast<float>(kSpeechBands * count);
    }
    lows[frame / block_frames] = std::min(lows[frame / block_frames], activity[frame]);
    highs[frame / block_frames] = std::max(highs[frame / block_frames], activity[frame]);
  }
  for (size_t block = 0; block < lows.size(); ++block) {
    const auto [first_high, end_high] = Nearby(highs, block, kActivityBlocks);
    std::vector<float> peaks(first_high, end_high);
    std::sort(peaks.begin(), peaks.end());
    const float high = peaks[peaks.size() * 3 / 4];  // The very loudest may be a cough or a knock.
    const auto [first_low, end_low] = Nearby(lows, block, kActivityBlocks);
    const float low = std::max(*std::min_element(first_low, end_low), high - kSpeechRangeDb);
    for (size_t frame = block * block_frames; frame < std::min((block + 1) * block_frames, frames);
         ++frame) {
      activity[frame] = (activity[frame] - low) / std::max(high - low, kLeastRangeDb);
    }
  }
  return activity;
}

}  // namespace

Acoustics MeasureAcoustics(const Levels& levels, size_t frames, double steps_per_frame,
                           const Control& control) {
  const size_t blocks = (levels.steps + kBlockSteps - 1) / kBlockSteps;
  if (blocks == 0) return {};
  const std::vector<Step> floors = FindFloors(levels, blocks);
  Acoustics acoustics;
  acoustics.echo = MeasureEcho(levels, floors);
  acoustics.cues.resize(blocks * kBlockSteps * kCues);

  EchoRemover remover;
  Window dry;  // A block and its margins.
  dry.fill(StepAt(levels, 0));
  for (size_t block = 0, step = 0; block < blocks; ++block) {
    control.Check();
    std::copy(dry.begin() + kBlockSteps, dry.end(), dry.begin());
    for (const size_t first = block * kBlockSteps; step < first + kBlockSteps + kReach; ++step) {
      dry[step + kReach - first] = remover.Next(StepAt(levels, step), acoustics.echo[block]);
    }
    const Window window = AboveFloor(dry, floors[block]);
    for (size_t at = 0; at < kBlockSteps; ++at) {
      WriteCues(&window[at + kReach], &acoustics.cues[(block * kBlockSteps + at) * kCues]);
    }
  }
  acoustics.activity = MeasureActivity(levels, frames, steps_per_frame, control);
  return acoustics;
}

}  // namespace ctc::sound
