#pragma once

#include <QTimer>

#include <csignal>
#include <functional>

namespace kernelpad::cli {

/// While it lasts, Ctrl+C has the event loop call `stop`, and does not end kpad.
class Interruption {
 public:
  explicit Interruption(const std::function<void()>& stop)
      : before_(std::signal(SIGINT, [](int /*signal*/) { pressed = 1; })) {
    watch_.callOnTimeout([stop] {
      if (happened()) stop();
    });
    watch_.start(50);
  }
  Q_DISABLE_COPY_MOVE(Interruption)
  ~Interruption() { std::signal(SIGINT, before_); }

  static bool happened() { return pressed != 0; }

 private:
  static inline volatile std::sig_atomic_t pressed = 0;

  void (*before_)(int);
  QTimer watch_;
};

}  // namespace kernelpad::cli
