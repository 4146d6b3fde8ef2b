#include "geometry/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <algorithm>
#include <cstdint>
#include <memory>

namespace vgeo {

void parallelTasks(size_t count, const std::function<void(size_t)>& body) {
  if (count == 1) {
    body(0);
    return;
  }
  // Isolated, so that a sibling's exception can't cancel this loop and let its caller go on with half the results.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(size_t{0}, count, body, tbb::simple_partitioner(), context);
}

void parallelRuns(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  if (count > grain) {
    parallelTasks((count + grain - 1) / grain,
                  [&](size_t run) { body(run * grain, std::min(count, (run + 1) * grain)); });
  } else if (count > 0) {
    body(0, count);
  }
}

struct SideTask::State {
  tbb::task_group_context context{tbb::task_group_context::isolated};
  tbb::task_group group{context};
};

SideTask::SideTask() : state_(std::make_unique<State>()) {}

SideTask::~SideTask() {
  state_->group.cancel();
  try {
    wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): an owner that didn't wait is leaving with an exception of its own.
  }
}

void SideTask::start(std::function<void()> work) {
  wait();
  state_->group.run(std::move(work));
}

void SideTask::wait() { state_->group.wait(); }

size_t threadCount() {
  return std::min<size_t>(tbb::this_task_arena::max_concurrency(),
                          tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void touchPages(void* storage, size_t bytes) {
  constexpr size_t kPageBytes = 4096;
  constexpr size_t kRunPages = 512;
  if (bytes < kPageBytes * kRunPages) return;
#ifdef __linux__
  // Searches jump about in these arrays, and with small pages many jumps would miss the cache of page tables too.
  const size_t toFirstPage = (kPageBytes - reinterpret_cast<uintptr_t>(storage) % kPageBytes) % kPageBytes;
  ::madvise(static_cast<char*>(storage) + toFirstPage, (bytes - toFirstPage) / kPageBytes * kPageBytes, MADV_HUGEPAGE);
#endif
  parallelRuns(bytes / kPageBytes, kRunPages, [&](size_t begin, size_t end) {
    for (size_t page = begin; page < end; ++page) static_cast<volatile char*>(storage)[page * kPageBytes] = 0;
  });
}

void limitThreads(unsigned threads) {
  static std::unique_ptr<tbb::global_control> limit;
  // The lower of the two holds until the old one has gone.
  limit = std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

void withThreads(unsigned threads, const std::function<void()>& body) {
  // More threads than cores would gain nothing, and TBB would print a warning.
  const int cores = tbb::this_task_arena::max_concurrency();
  tbb::task_arena(threads == 0 ? cores : static_cast<int>(std::min<unsigned>(threads, cores))).execute(body);
}

}  // namespace vgeo
