#pragma once

#include "ui/kit/controls.h"
#include "ui/state/current_run.h"
#include "ui/state/shown_result.h"
#include "ui/views/recorded_times.h"
#include "ui/views/variants_table.h"

namespace kernelpad::ui {

/// A result for a hall: one variant in large type, with those that came before it and none after.
class Stage : public QWidget {
 public:
  explicit Stage(Context& context);

  /// While the shown variant is `hidden`, only the earlier ones are seen.
  void present(bool hidden);

 private:
  const CurrentRun& run_;
  const ShownResult& shown_;
  PlainLabel* name_ = paragraph(Colour::Muted);
  PlainLabel* verdict_ = named("Presented verdict", headline());
  PlainLabel* time_ = headline();
  PlainLabel* details_ = named("Presented details", paragraph());
  VariantsTable* variants_ = named("Presented variants", new VariantsTable);
  RecordedTimes* recorded_ = new RecordedTimes;
};

}  // namespace kernelpad::ui
