#include "core/engine/marking/watchdog.h"

#include <unistd.h>

#include <fstream>

namespace kernelpad {

Watchdog::Watchdog(const ExaminationBounds& bounds, std::function<void(const Overrun&)> lastWords)
    : bounds_(bounds), lastWords_(std::move(lastWords)) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    done_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

double Watchdog::seconds() const {
  return static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC;
}

qint64 Watchdog::residentBytes() {
  qint64 mapped = 0;
  qint64 resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

void Watchdog::watch() {
  constexpr std::chrono::milliseconds kPause{20};
  std::unique_lock lock(mutex_);
  while (!woken_.wait_for(lock, kPause, [this] { return done_; })) {
    const bool memory = residentBytes() - startBytes_ > bounds_.bytes;
    if (!memory && seconds() <= bounds_.seconds) continue;
    lastWords_({memory, compiling_});
    std::_Exit(0);
  }
}

}  // namespace kernelpad
