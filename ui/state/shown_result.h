#pragma once

#include "core/report/run_report.h"
#include "core/storage/stored_run.h"
#include "ui/kit/context.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

class CourseLibrary;
class CurrentLesson;
class CurrentRun;
class Documents;

/// The current document's result, and the one variant of it that every pane shows.
class ShownResult : public QObject {
  Q_OBJECT

 public:
  explicit ShownResult(Context& context);

  Document& document() const;
  /// The one that the user chose; else the first that failed; else the fastest. Null before any
  /// run.
  const VariantResult* variant() const;
  void choose(const QString& name);
  /// The run is correct by the lines of this copy of an exercise, but its marking did not pass.
  bool isOverruled() const;

  /// With its assessments.
  RunReport report() const;
  struct Recorded {
    /// Null if there are none.
    const StoredRun* times = nullptr;
    /// They are of the lesson's own code, and the text is now another.
    bool ofOriginal = false;
  };
  /// A real GPU's times for a simulated result of a lesson, or of a copy of one.
  Recorded recordedTimes() const;

 signals:
  /// The run has taken a step, or another document is the current one.
  void runChanged();
  /// Follows runChanged(), and a choice.
  void variantChanged();
  /// The text has been edited for the first time since the result.
  void outdated();
  /// The text has been marked as an exercise.
  void marked();

 private:
  void announceRun();

  Documents& documents_;
  CurrentRun& run_;
  CourseLibrary& library_;
  CurrentLesson& lesson_;
  QString chosen_;
  bool wasCurrent_ = false;
  QMetaObject::Connection following_;
};

}  // namespace kernelpad::ui
