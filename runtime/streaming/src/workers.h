// Runs reads away from the frame: on the host's job system, on threads of our own, or in place.
#pragma once

#include <vgeo/job_system.h>
#include <vgeo/result.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace vgeo {

/// The result of a job. The job shares it, so either side may end first.
template <class T>
struct Promise {
  std::optional<Result<T>> result;  ///< The job's until `done`.
  std::atomic<bool> done = false;
};

template <class T>
using Future = std::shared_ptr<Promise<T>>;

class Workers {
 public:
  Workers(JobSystem hostJobs, uint32_t threads);
  ~Workers();

  /// Work whose future is dropped before it starts is skipped.
  template <class T>
  Future<T> start(std::function<Result<T>()> work) {
    auto future = std::make_shared<Promise<T>>();
    submit([weak = std::weak_ptr(future), work = std::move(work)] {
      const Future<T> promise = weak.lock();
      if (!promise) return;
      promise->result = work();
      promise->done = true;
      promise->done.notify_all();
    });
    return future;
  }

 private:
  void submit(std::function<void()> job);
  void serve();

  JobSystem hostJobs_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> queue_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace vgeo
