// oneTBB behind plain functions, which keeps its headers out of every other file's compile time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace vgeo {

/// Calls `body(begin, end)` on runs of `grain` items that cover 0 to `count`. The runs don't depend on the threads.
void parallelRuns(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

/// Calls `body(i)` for each i below `count`, as tasks of their own.
void parallelTasks(size_t count, const std::function<void(size_t)>& body);

/// Work that goes on beside its owner's, if a thread is free for it. Otherwise `wait` does it.
class SideTask {
 public:
  SideTask();
  SideTask(const SideTask&) = delete;
  SideTask& operator=(const SideTask&) = delete;
  /// Drops work that has not begun, and waits for work that has.
  ~SideTask();

  /// Waits for the last work first.
  void start(std::function<void()> work);
  /// Throws what the work threw.
  void wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// How many threads the loops may use at present. No result may depend on it.
size_t threadCount();

/// Runs `body` so that the loops inside it use at most `threads` threads. 0 means every core.
void withThreads(unsigned threads, const std::function<void()>& body);

/// Limits the threads of the whole process. Loops that are running take the new number too. One thread at a time may
/// call it.
void limitThreads(unsigned threads);

/// Writes to every page of some allocated storage.
void touchPages(void* storage, size_t bytes);

/// Enough cheap items to make a task worth its overhead.
inline constexpr size_t kCheapGrain = 32768;

/// Calls `body(i)` for each i below `count`, where each call is a few instructions.
void parallelEach(size_t count, const auto& body) {
  parallelRuns(count, kCheapGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) body(i);
  });
}

/// `to` must have room for all.
void copyInParallel(const auto& from, auto& to) {
  parallelRuns(from.size(), kCheapGrain,
               [&](size_t begin, size_t end) { std::copy(from.data() + begin, from.data() + end, to.data() + begin); });
}

/// A vector of zeros. Most of a large one's cost is the first touch of each page, which this shares among the threads.
template <class T>
std::vector<T> largeVector(size_t count) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> values;
  values.reserve(count);
  touchPages(values.data(), count * sizeof(T));
  values.resize(count);
  return values;
}

/// Leaves new values unset.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  UnsetAllocator() = default;
  template <class Other>
  explicit UnsetAllocator(const UnsetAllocator<Other>& /*other*/) {}

  void construct(T* /*place*/) {}
};

template <class T>
using UnsetVector = std::vector<T, UnsetAllocator<T>>;

/// For values that will all be written. It spares the zeros of largeVector, which one thread has to write.
template <class T>
UnsetVector<T> unsetVector(size_t count) {
  static_assert(std::is_trivially_copyable_v<T>);
  UnsetVector<T> values(count);
  touchPages(values.data(), count * sizeof(T));
  return values;
}

}  // namespace vgeo
