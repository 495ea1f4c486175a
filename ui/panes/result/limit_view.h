#pragma once

#include "core/report/limit.h"
#include "ui/kit/chart.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {

/// What holds the shown variant back, and every variant on the card's roofline.
class LimitView : public QWidget {
 public:
  LimitView();
  /// Hidden if there is nothing to say.
  void present(const QList<Assessment>& assessments, const QString& variant);

 private:
  PlainLabel* findings_;
  Chart* roofline_;
};

}  // namespace kernelpad::ui
