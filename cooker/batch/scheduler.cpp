#include "batch/scheduler.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "batch/system.h"
#include "inspect/text.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

constexpr int kTickMs = 50;
/// Leaves room for the system and the file cache.
constexpr double kDefaultMemoryShare = 0.8;
/// A child sends lines of "FRACTION STAGE", then this line, then its result.
constexpr std::string_view kResultLine = "result";

struct Waiting {
  size_t task = 0;
  uint64_t memoryBytes = 0;
};

struct Worker {
  RunningTask state;
  unsigned threads = 0;
  uint64_t reservedBytes = 0;  ///< The guess, or the most that it has used if that is more.
  Clock::time_point start = Clock::now();
  double silentSeconds = 0;
  std::string received;
  bool hasResult = false;
  std::unique_ptr<Child> child;
};

void readProgress(Worker& worker) {
  for (size_t end = 0; !worker.hasResult && (end = worker.received.find('\n')) != std::string::npos;) {
    const std::string line = worker.received.substr(0, end);
    worker.received.erase(0, end + 1);
    worker.silentSeconds = 0;
    worker.hasResult = line == kResultLine;
    if (worker.hasResult) break;
    worker.state.fraction = std::strtod(line.c_str(), nullptr);
    worker.state.stage = line.substr(line.find(' ') + 1);
  }
}

class Scheduler {
 public:
  Scheduler(std::span<const Task> tasks, const Limits& limits, const std::function<void(TaskEnd)>& onEnd)
      : tasks_(tasks),
        limits_(limits),
        onEnd_(onEnd),
        threads_(limits.threads > 0 ? limits.threads : usableCores()),
        memoryBytes_(limits.memoryBytes > 0 ? limits.memoryBytes
                                            : static_cast<uint64_t>(kDefaultMemoryShare * usableMemoryBytes())) {
    for (size_t task = 0; task < tasks.size(); ++task) {
      queue_.push_back({task, tasks[task].memoryBytes});
      weightLeft_ += tasks[task].weight;
    }
    std::ranges::stable_sort(queue_, std::greater{}, [&](const Waiting& next) { return tasks[next.task].weight; });
  }

  void run(const std::function<void(std::span<const RunningTask>)>& onTick) {
    while (!(queue_.empty() && workers_.empty()) && !interrupted()) {
      startWhatFits();
      listen();
      const double elapsed = secondsSince(lastTick_);
      if (elapsed * 1000 < kTickMs) continue;
      lastTick_ = Clock::now();
      // The time that the whole batch spends suspended is nobody's silence.
      stopTheSilent(std::min(elapsed, 1.0));
      keepMemoryLimit();
      std::vector<RunningTask> running;
      for (const Worker& worker : workers_) {
        running.emplace_back(worker.state).seconds = secondsSince(worker.start);
      }
      onTick(running);
    }
  }

 private:
  using Workers = std::list<Worker>;

  void startWhatFits() {
    while (!queue_.empty()) {
      unsigned freeThreads = threads_;
      uint64_t reserved = queue_.front().memoryBytes;
      for (const Worker& worker : workers_) {
        freeThreads -= worker.threads;
        reserved += worker.reservedBytes;
      }
      if (!workers_.empty() && (freeThreads == 0 || reserved > memoryBytes_)) return;
      const Waiting next = queue_.front();
      queue_.pop_front();
      start(next, std::min(threadsFor(next), freeThreads));
    }
  }

  /// Its share of the work that is left, or of the memory if that is what limits the number side by side.
  [[nodiscard]] unsigned threadsFor(const Waiting& next) const {
    if (queue_.empty()) return threads_;
    const double share = std::max(static_cast<double>(tasks_[next.task].weight) / std::max<uint64_t>(weightLeft_, 1),
                                  static_cast<double>(next.memoryBytes) / memoryBytes_);
    return std::max<unsigned>(std::lround(std::min(share, 1.0) * threads_), 1);
  }

  void start(const Waiting& next, unsigned threads) {
    workers_.push_back({.state = {.task = next.task}, .threads = threads, .reservedBytes = next.memoryBytes});
    try {
      workers_.back().child = std::make_unique<Child>([&](const Child::Send& send) {
        const auto progress = [&](std::string_view stage, double fraction) {
          send(std::to_string(fraction) + " " + std::string(stage) + "\n");
        };
        const std::string result = tasks_[next.task].run({threads, progress});
        send(std::string(kResultLine) + "\n");
        send(result);
      });
    } catch (const CookError& error) {
      end(std::prev(workers_.end()), error.what());
    }
  }

  void listen() {
    std::vector<const Child*> children;
    for (const Worker& worker : workers_) children.push_back(worker.child.get());
    Child::waitForAny(children, kTickMs);
    for (auto worker = workers_.begin(); worker != workers_.end();) {
      const bool runs = worker->child->receive(worker->received);
      readProgress(*worker);
      if (runs) {
        ++worker;
        continue;
      }
      const std::string failure = worker->child->wait();
      worker = end(worker, failure.empty() && !worker->hasResult ? "its process ended early" : failure);
    }
  }

  Workers::iterator end(Workers::iterator worker, std::string failure) {
    if (!failure.empty() && !worker->state.stage.empty()) failure += ", in the stage \"" + worker->state.stage + "\"";
    TaskEnd ended{worker->state.task, std::move(worker->received), std::move(failure), secondsSince(worker->start)};
    weightLeft_ -= tasks_[ended.task].weight;
    const auto next = workers_.erase(worker);
    onEnd_(std::move(ended));
    return next;
  }

  void stopTheSilent(double elapsedSeconds) {
    for (auto worker = workers_.begin(); worker != workers_.end();) {
      worker->silentSeconds += elapsedSeconds;
      const bool hangs = limits_.silenceSeconds > 0 && worker->silentSeconds > limits_.silenceSeconds;
      worker =
          hangs ? end(worker, "stopped after " + secondsText(limits_.silenceSeconds) + " without progress (--timeout)")
                : std::next(worker);
    }
  }

  /// Over the limit, the task that began last goes back to the queue, to start again when there is room.
  void keepMemoryLimit() {
    uint64_t used = 0;
    for (Worker& worker : workers_) {
      const uint64_t bytes = worker.child->memoryBytes();
      worker.reservedBytes = std::max(worker.reservedBytes, bytes);
      used += bytes;
    }
    if (used <= memoryBytes_) return;
    if (workers_.size() > 1) {
      queue_.push_front({workers_.back().state.task, workers_.back().reservedBytes});
      workers_.pop_back();
    } else if (limits_.memoryBytes > 0) {
      end(workers_.begin(),
          "needs at least " + bytesText(used) + " of memory, and --memory-limit is " + bytesText(memoryBytes_));
    }
  }

  std::span<const Task> tasks_;
  const Limits& limits_;
  const std::function<void(TaskEnd)>& onEnd_;
  unsigned threads_;
  uint64_t memoryBytes_;
  uint64_t weightLeft_ = 0;
  std::deque<Waiting> queue_;
  Workers workers_;
  Clock::time_point lastTick_ = Clock::now();
};

}  // namespace

void runTasks(std::span<const Task> tasks, const Limits& limits, const std::function<void(TaskEnd)>& onEnd,
              const std::function<void(std::span<const RunningTask>)>& onTick) {
  Scheduler(tasks, limits, onEnd).run(onTick);
}

}  // namespace vgeo
