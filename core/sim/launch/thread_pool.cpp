#include "core/sim/launch/thread_pool.h"

#include <utility>

namespace kernelpad::sim {

void ThreadPool::run(int count, const std::function<void(int)>& job) {
  for (int worker = static_cast<int>(threads_.size()) + 1; worker < count; ++worker)
    threads_.emplace_back(
        [this, worker, seen = jobs_](const std::stop_token& stop) { serve(stop, worker, seen); });
  std::unique_lock lock(mutex_);
  job_ = &job;
  ++jobs_;
  count_ = busy_ = count;
  lock.unlock();
  started_.notify_all();
  work(0);
  lock.lock();
  finished_.wait(lock, [this] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(const std::stop_token& stop, int worker, size_t seen) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!started_.wait(lock, stop, [&] { return jobs_ != seen && worker < count_; })) return;
    seen = jobs_;
    lock.unlock();
    work(worker);
  }
}

void ThreadPool::work(int worker) {
  std::exception_ptr failure;
  try {
    (*job_)(worker);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  if (failure) failure_ = failure;
  if (--busy_ == 0) finished_.notify_one();
}

}  // namespace kernelpad::sim
