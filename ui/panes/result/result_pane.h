#pragma once

#include <QScrollArea>

#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/panes/result/kernels_table.h"
#include "ui/panes/result/limit_view.h"
#include "ui/panes/result/variant_details.h"
#include "ui/state/chosen_device.h"
#include "ui/state/current_run.h"
#include "ui/state/shown_result.h"
#include "ui/views/recorded_times.h"
#include "ui/views/variants_table.h"

namespace kernelpad::ui {

/// The answer, large, with its detail below it, and the kernels' resources at the foot.
class ResultPane : public QScrollArea {
 public:
  explicit ResultPane(Context& context);

 private:
  QWidget* makeAnswer();
  void refresh();
  void presentAnswer(const RunResult& run, const VariantResult& variant);
  void presentStanding(const VariantResult& variant);
  void presentEmpty(const QString& state);

  Commands& commands_;
  const CurrentRun& run_;
  ShownResult& shown_;
  const CeilingsJob& ceilings_;
  const HistoryKeeper& history_;
  const ChosenDevice& chosen_;
  PlainLabel* state_;
  Placeholder* placeholder_;
  QWidget* answer_ = nullptr;
  QWidget* dimming_;
  PlainLabel* verdict_;
  PlainLabel* time_;
  PlainLabel* subject_;
  PlainLabel* rates_;
  PlainLabel* unfinished_;
  PlainLabel* change_;
  PlainLabel* limit_;
  VariantsTable* variants_;
  RecordedTimes* recorded_;
  LimitView* roofline_;
  VariantDetails* details_;
  KernelsTable* kernels_;

  QToolButton* sanitize_ = nullptr;
  QWidget* onGpu_ = nullptr;
  QToolButton* showFault_ = nullptr;
  bool refreshing_ = false;
};

}  // namespace kernelpad::ui
