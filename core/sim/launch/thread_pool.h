#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kernelpad::sim {

/// Host threads that are started once, when first needed, and sleep between jobs.
class ThreadPool {
 public:
  /// The size counts the calling thread.
  explicit ThreadPool(int size) : size_(size) {}

  int size() const { return size_; }
  /// Calls `job` with each number below `count`, all at once, and with 0 on the calling thread.
  /// When all have returned, it passes on an exception that one threw.
  void run(int count, const std::function<void(int)>& job);

 private:
  void serve(const std::stop_token& stop, int worker, size_t seen);
  void work(int worker);

  int size_;
  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  const std::function<void(int)>* job_ = nullptr;
  size_t jobs_ = 0;
  int count_ = 0;
  int busy_ = 0;
  std::exception_ptr failure_;
  /// Last, so that they end before what they use.
  std::vector<std::jthread> threads_;
};

}  // namespace kernelpad::sim
