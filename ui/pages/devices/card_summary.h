#pragma once

#include <QGridLayout>

#include "core/report/card.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// A device's name and main figures, and its ceilings by specification and as measured.
class CardSummary : public QWidget {
 public:
  explicit CardSummary(QAction* measure);

  void present(const Card& card, const QString& remark);
  /// `state` is a sentence on when, or whether, they were measured.
  void presentCeilings(const Card& card, const Ceilings& measured, const QString& state);

 private:
  PlainLabel* name_;
  PlainLabel* remark_;
  QGridLayout* figures_;
  QWidget* ceilingsPart_;
  Table* ceilings_;
  PlainLabel* state_;
};

}  // namespace kernelpad::ui
