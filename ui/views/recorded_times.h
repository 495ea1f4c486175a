#pragma once

#include "core/storage/stored_run.h"
#include "ui/kit/controls.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// What a lesson's variants took on a real GPU, under the card's name.
class RecordedTimes : public QWidget {
 public:
  RecordedTimes();
  /// In the order of `variants`. Hidden if `recorded` is null. With `ofOriginal`, the code has been
  /// edited since.
  void present(const StoredRun* recorded, bool ofOriginal, const QList<VariantResult>& variants);

 private:
  PlainLabel* card_ = named("Recorded on", paragraph(Colour::Muted, TextSize::Small));
  Table* table_ = new Table("Recorded times", Table::Height::FitsRows);
};

}  // namespace kernelpad::ui
