// Keeps outputs up to date while models are exported.
#pragma once

#include "batch/batch.h"

namespace vgeo {

struct WatchObserver {
  BatchObserver batch;
  /// After each round of jobs, with the outputs that it pruned.
  std::function<void(std::span<const std::filesystem::path> pruned)> onIdle;
  /// For what stops a whole round, such as a mistake in vgcook.toml. The watch goes on.
  std::function<void(const std::string& message)> onError;
};

/// Runs until an interrupt. It polls, since network drives send no events. A job runs when its files have changed,
/// have then stayed the same for `settleSeconds`, and are no longer open for writing.
void watch(const BatchOptions& options, double settleSeconds, const WatchObserver& observer);

}  // namespace vgeo
