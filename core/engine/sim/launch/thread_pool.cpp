#include "core/engine/sim/launch/thread_pool.h"

#include <chrono>
#include <utility>

namespace kernelpad::sim {
namespace {

/// Longer than the gaps between a launch's jobs. A thread that sleeps in each may be woken on a
/// core that is busy, and a job is over before the system moves it.
constexpr std::chrono::milliseconds kWakefulness(2);

void awaitChange(const std::atomic<int>& value, int old) {
  const auto end = std::chrono::steady_clock::now() + kWakefulness;
  while (value == old && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  value.wait(old);
}

}  // namespace

ThreadPool::~ThreadPool() {
  job_ = nullptr;
  ++round_;
  round_.notify_all();
}

void ThreadPool::run(int count, const std::function<void(int)>& job) {
  for (int worker = static_cast<int>(threads_.size()) + 1; worker < count; ++worker)
    threads_.emplace_back([this, worker, seen = round_.load()] { serve(worker, seen); });
  job_ = &job;
  count_ = count;
  busy_ = static_cast<int>(threads_.size());
  ++round_;
  round_.notify_all();
  work(0);
  while (const int busy = busy_) awaitChange(busy_, busy);
  std::exception_ptr thrown;
  for (std::exception_ptr& failure : failures_)
    if (failure) thrown = std::exchange(failure, nullptr);
  if (thrown) std::rethrow_exception(thrown);
}

void ThreadPool::serve(int worker, int seen) {
  for (;;) {
    awaitChange(round_, seen);
    seen = round_;
    if (job_ == nullptr) return;
    if (worker < count_) work(worker);
    if (--busy_ == 0) busy_.notify_one();
  }
}

void ThreadPool::work(int worker) {
  try {
    (*job_)(worker);
  } catch (...) {
    failures_[worker] = std::current_exception();
  }
}

}  // namespace kernelpad::sim
