#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <thread>

#include "core/model/examination.h"

namespace kernelpad {

/// While it lasts, it ends the process if that takes more processor time or memory than the bounds
/// allow. Neither NVRTC nor a parser can be stopped in any other way.
class Watchdog {
 public:
  /// `lastWords` is called on another thread.
  Watchdog(const ExaminationBounds& bounds, std::function<void(const Overrun&)> lastWords);
  Q_DISABLE_COPY_MOVE(Watchdog)
  ~Watchdog();

  void setCompiling(bool compiling) { compiling_ = compiling; }
  /// Of processor time since it was made.
  double seconds() const;

  static qint64 residentBytes();

 private:
  void watch();

  const ExaminationBounds bounds_;
  const std::function<void(const Overrun&)> lastWords_;
  const std::clock_t start_ = std::clock();
  const qint64 startBytes_ = residentBytes();
  std::atomic<bool> compiling_ = true;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool done_ = false;
  std::thread thread_{&Watchdog::watch, this};
};

}  // namespace kernelpad
