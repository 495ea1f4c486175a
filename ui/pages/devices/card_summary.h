#pragma once

#include <QGridLayout>

#include "core/report/card.h"
#include "ui/kit/controls.h"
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
  PlainLabel* name_ = named("Device's name", paragraph(Colour::Text, TextSize::Large, true));
  PlainLabel* remark_ = paragraph(Colour::Muted);
  QGridLayout* figures_ = new QGridLayout;
  QWidget* ceilingsPart_ = new QWidget;
  Table* ceilings_ = new Table("Ceilings", Table::Height::FitsRows);
  PlainLabel* state_ = named("State of the measuring", paragraph(Colour::Muted, TextSize::Small));
};

}  // namespace kernelpad::ui
