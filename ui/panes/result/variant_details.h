#pragma once

#include "core/model/result.h"
#include "ui/kit/controls.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/table.h"
#include "ui/panes/result/histogram.h"

namespace kernelpad::ui {

/// All that lies behind one variant's verdict and time.
class VariantDetails : public QWidget {
 public:
  VariantDetails();

  void present(const RunResult& run, const VariantResult& variant);

  /// Hears of a wrong element that is clicked: its buffer, and its flat index.
  std::function<void(const QString& buffer, qint64 element)> onWrongElement;

 private:
  void presentSustained(const VariantResult& variant);

  PlainLabel* faults_ = paragraph();
  PlainLabel* warnings_ = paragraph(Colour::Warning);
  PlainLabel* checks_ = paragraph();
  Table* wrong_ = new Table("First wrong elements", Table::Height::FitsRows);
  QList<std::pair<QString, qint64>> wrongElements_;
  PlainLabel* wrongHint_ = paragraph(Colour::Muted, TextSize::Small);
  Histogram* histogram_ = new Histogram;
  PlainLabel* method_ = paragraph(Colour::Muted, TextSize::Small);
  PlainLabel* sustainedTime_ = named("Sustained time", paragraph());
  Table* sustained_ = new Table("Sustained figures", Table::Height::FitsRows);
  Table* counts_ = new Table("Counts", Table::Height::FitsRows);
  PlainLabel* terms_ = paragraph(Colour::Muted, TextSize::Small);
  PlainLabel* notes_ = paragraph(Colour::Muted, TextSize::Small);
};

}  // namespace kernelpad::ui
