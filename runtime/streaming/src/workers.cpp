#include "workers.h"

namespace vgeo {

Workers::Workers(JobSystem hostJobs, uint32_t threads) : hostJobs_(std::move(hostJobs)) {
  if (hostJobs_) return;
  for (uint32_t i = 0; i < threads; ++i) threads_.emplace_back([this] { serve(); });
}

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::submit(std::function<void()> job) {
  if (hostJobs_) {
    hostJobs_(std::move(job));
  } else if (threads_.empty()) {
    job();
  } else {
    std::unique_lock lock(mutex_);
    queue_.push_back(std::move(job));
    lock.unlock();  // Else the worker wakes only to wait for it, and the frame pays for waking it twice.
    wake_.notify_one();
  }
}

void Workers::serve() {
  for (;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    const std::function<void()> job = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    job();
  }
}

}  // namespace vgeo
