// oneTBB behind plain functions, which keeps its headers out of every other file's compile time.
#pragma once

#include <cstddef>
#include <functional>

namespace vgeo {

/// Calls `body(begin, end)` on runs of `grain` items that cover 0 to `count`. The runs don't depend on the threads.
void parallelRuns(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

/// Calls `body(i)` for each i below `count`, as tasks of their own.
void parallelTasks(size_t count, const std::function<void(size_t)>& body);

/// Runs `body` so that the loops inside it use at most `threads` threads. 0 means every core.
void withThreads(unsigned threads, const std::function<void()>& body);

/// Enough cheap items to make a task worth its overhead.
inline constexpr size_t kCheapGrain = 32768;

/// Calls `body(i)` for each i below `count`, where each call is a few instructions.
void parallelEach(size_t count, const auto& body) {
  parallelRuns(count, kCheapGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) body(i);
  });
}

}  // namespace vgeo
