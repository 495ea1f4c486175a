#pragma once

#include "core/storage/stored_run.h"
#include "ui/kit/controls.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// What a lesson's variants took on a real GPU.
struct Recording {
  /// Null if there is none.
  const StoredRun* run = nullptr;
  /// It is of the lesson's own code, and the text is now another.
  bool ofOriginal = false;

  /// A bar, the time and the speed-up. The first and the last give way in a narrow table if
  /// `spare`.
  QList<Column> columns(bool spare) const;
  /// Those cells for each variant.
  QList<Row> rows(const QList<VariantResult>& variants) const;
  /// Names the card. It hides the label if there is no recording.
  void describe(PlainLabel& label) const;
};

/// A recording as a table of its own.
class RecordedTimes : public QWidget {
 public:
  RecordedTimes();
  /// In the order of `variants`. Hidden if there are none, or no recording.
  void present(const Recording& recording, const QList<VariantResult>& variants);

 private:
  PlainLabel* card_ = paragraph(Colour::Muted, TextSize::Small);
  Table* table_ = new Table("Recorded times", Table::Height::FitsRows);
};

}  // namespace kernelpad::ui
