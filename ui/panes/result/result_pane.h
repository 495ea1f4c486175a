#pragma once

#include <QScrollArea>

#include "ui/kit/placeholder.h"
#include "ui/panes/result/kernels_table.h"
#include "ui/panes/result/limit_view.h"
#include "ui/panes/result/variant_details.h"
#include "ui/shell/actions.h"
#include "ui/state/session.h"
#include "ui/views/recorded_times.h"
#include "ui/views/variants_table.h"

namespace kernelpad::ui {

/// The answer, large, with its detail below it, and the kernels' resources at the foot.
class ResultPane : public QScrollArea {
  Q_OBJECT

 public:
  explicit ResultPane(const Actions& actions);

  void present(const Session& session);
  /// The one that the user chose; else the first that failed; else the fastest. Null before any
  /// run.
  const VariantResult* shownVariant(const Document& document) const;

  void chooseVariant(const QString& name);

 signals:
  void variantChosen();
  void lineChosen(int line);

 private:
  QWidget* makeAnswer();
  void presentAnswer(const RunResult& run, const VariantResult& variant);
  void presentStanding(const Session& session, const VariantResult& variant);
  void presentEmpty(const Session& session, const QString& state);

  const Actions& actions_;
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
  QPointer<const Document> document_;
  QString chosenVariant_;
  bool presenting_ = false;
};

}  // namespace kernelpad::ui
