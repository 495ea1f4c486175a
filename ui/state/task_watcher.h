#pragma once

#include "core/analysis/task_condition.h"
#include "ui/kit/context.h"
#include "ui/kit/delay.h"

namespace kernelpad::ui {

/// Ticks the current lesson's tasks as the user does them.
class TaskWatcher : public QObject {
 public:
  explicit TaskWatcher(Context& context);

  /// A sweep of the current text has finished.
  void noteSweep();
  /// A task that is not done yet cannot be done on the chosen device.
  bool waitsForSimulator() const;

 private:
  void follow();
  StudentState state() const;
  void check(bool swept = false);

  Context& context_;
  /// One for each task.
  QList<std::optional<TaskCondition>> conditions_;
  QMetaObject::Connection stepping_;
  /// A command may change several things, and only where it ends counts.
  Delay settled_{0, [this] { check(); }};
};

}  // namespace kernelpad::ui
