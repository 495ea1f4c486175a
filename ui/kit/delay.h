#pragma once

#include <QTimer>

#include <functional>

namespace kernelpad::ui {

/// Calls `done` once, this long after it was last started.
class Delay : public QTimer {
 public:
  Delay(int milliseconds, const std::function<void()>& done) {
    setSingleShot(true);
    setInterval(milliseconds);
    callOnTimeout(this, done);
  }
};

}  // namespace kernelpad::ui
