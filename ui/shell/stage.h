#pragma once

#include "ui/state/session.h"
#include "ui/views/recorded_times.h"
#include "ui/views/variants_table.h"

namespace kernelpad::ui {

/// A result for a hall: one variant in large type, with those that came before it and none after.
class Stage : public QWidget {
 public:
  Stage();
  /// `variant` is null before any run. While it is `hidden`, only the earlier ones are shown.
  void present(const Session& session, const VariantResult* variant, bool hidden);

 private:
  PlainLabel* name_;
  PlainLabel* verdict_;
  PlainLabel* time_;
  PlainLabel* details_;
  VariantsTable* variants_;
  RecordedTimes* recorded_;
};

}  // namespace kernelpad::ui
