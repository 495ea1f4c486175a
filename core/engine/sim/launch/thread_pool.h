#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace kernelpad::sim {

/// Host threads that are started once, when first needed, and sleep when there has been no job for
/// a moment.
class ThreadPool {
 public:
  /// The size counts the calling thread.
  explicit ThreadPool(int size) : size_(size), failures_(size) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return size_; }
  /// Calls `job` with each number below `count`, all at once, and with 0 on the calling thread.
  /// When all have returned, it passes on an exception that one threw.
  void run(int count, const std::function<void(int)>& job);

 private:
  void serve(int worker, int seen);
  void work(int worker);

  int size_;
  /// These are set before `round_` changes. With no job, the threads end.
  const std::function<void(int)>* job_ = nullptr;
  int count_ = 0;
  std::atomic<int> round_ = 0;
  /// The threads that have yet to finish this round, whether or not it has work for them.
  std::atomic<int> busy_ = 0;
  /// By worker.
  std::vector<std::exception_ptr> failures_;
  /// Last, so that they end before what they use.
  std::vector<std::jthread> threads_;
};

}  // namespace kernelpad::sim
