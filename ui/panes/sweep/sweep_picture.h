#pragma once

#include <QComboBox>
#include <QStackedWidget>

#include "core/analysis/sweep.h"
#include "ui/kit/chart.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// Lines against one parameter, or a heat map of two. Each shows the best over the other
/// parameters, at one problem size unless the size is pictured.
class SweepPicture : public QWidget {
 public:
  SweepPicture();
  void present(const Sweep& sweep);
  /// The size that is chosen, as SweepSpace::problemOf() gives it.
  qsizetype problem() const { return sizes_->currentData().toLongLong(); }

  std::function<void()> onSizeChosen;

 private:
  /// What is compared: times, rates where the work differs, or one of the simulator's counts.
  struct Measure {
    QString title;
    std::function<std::optional<double>(const VariantResult&)> of;
    std::function<QString(double)> format;
    bool higherIsBetter = false;
  };

  void listSizes();
  /// `acrossSizes` if several are pictured.
  Measure measure(bool acrossSizes) const;
  /// By the index of the value across, and then of the one down or of the variant.
  QMap<std::pair<qsizetype, qsizetype>, double> bestOfEach(const Measure& measure, qsizetype across,
                                                           qsizetype down) const;
  void draw();
  void drawLines(const Measure& measure, qsizetype across);
  void drawHeatMap(const Measure& measure, qsizetype across, qsizetype down);

  QComboBox* across_;
  QComboBox* down_;
  QComboBox* sizes_;
  QComboBox* counts_;
  QStackedWidget* pictures_ = new QStackedWidget;
  Chart* lines_ = new Chart("Sweep as lines");
  Table* heatMap_ = new Table("Sweep as a heat map", Table::Height::Scrolls);
  PlainLabel* caption_ = new PlainLabel({}, Colour::Muted, TextSize::Small);
  Sweep sweep_;
};

}  // namespace kernelpad::ui
