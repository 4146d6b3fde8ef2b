// Occlusion::Auto: now and then times a run of frames with each setting, and keeps the faster.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace vgeo {

class OcclusionTuner {
 public:
  static constexpr uint64_t kRunFrames = 8;
  /// The first frames of a run still show the other setting's occluders.
  static constexpr uint64_t kWarmFrames = 2;
  /// The slower setting costs about 1% of frames.
  static constexpr uint64_t kPeriodFrames = 600;

  /// Views time their runs by turns, since each one's time includes the views after it.
  explicit OcclusionTuner(uint32_t turn = 0) : start_(turn * 2 * kRunFrames % kPeriodFrames) {}

  /// The setting for the view's frame number `frame`, counted from 0.
  [[nodiscard]] bool settingFor(uint64_t frame) const {
    const uint64_t phase = phaseOf(frame);
    if (phase >= 2 * kRunFrames) return on_;
    // Without occlusion the cut didn't fit, so trying again would only coarsen the picture.
    return phase < kRunFrames || overflows_;
  }

  /// In order. `fitted` says that the frame needed no retry.
  void report(uint64_t frame, bool on, double ms, bool fitted) {
    if (!on && !fitted) on_ = overflows_ = true;
    const uint64_t phase = phaseOf(frame);
    if (phase >= 2 * kRunFrames) return;
    if (phase == 0) onMs_ = offMs_ = {};
    if (phase % kRunFrames >= kWarmFrames) (on ? onMs_ : offMs_).push_back(ms);
    if (phase + 1 < 2 * kRunFrames) return;
    on_ = overflows_ || median(onMs_) <= median(offMs_);
    // A period that was skipped for an overflow is followed by a real one.
    if (offMs_.empty() && ++skippedPeriods_ % kPeriodsAfterOverflow == 0) overflows_ = false;
  }

 private:
  static constexpr uint32_t kPeriodsAfterOverflow = 8;

  [[nodiscard]] uint64_t phaseOf(uint64_t frame) const { return (frame + kPeriodFrames - start_) % kPeriodFrames; }

  static double median(std::vector<double> times) {
    if (times.empty()) return std::numeric_limits<double>::infinity();
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  uint64_t start_;
  std::vector<double> onMs_;
  std::vector<double> offMs_;
  uint32_t skippedPeriods_ = 0;
  bool on_ = true;
  bool overflows_ = false;
};

}  // namespace vgeo
