#pragma once

#include "core/report/assessment.h"
#include "ui/kit/chart.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {

/// What holds the shown variant back, and every variant on the card's roofline.
class LimitView : public QWidget {
 public:
  LimitView();
  /// Hidden if there is nothing to say.
  void present(const QList<Assessment>& assessments, const QString& variant);

 private:
  PlainLabel* findings_ = named("Findings", paragraph(Colour::Warning));
  Chart* roofline_ = new Chart("Roofline");
};

}  // namespace kernelpad::ui
