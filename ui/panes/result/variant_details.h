#pragma once

#include <QBoxLayout>

#include "core/model/result.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/table.h"
#include "ui/panes/result/histogram.h"

namespace kernelpad::ui {

/// All that lies behind one variant's verdict and time.
class VariantDetails : public QWidget {
 public:
  VariantDetails();

  void present(const RunResult& run, const VariantResult& variant);

 private:
  PlainLabel* faults_;
  PlainLabel* warnings_;
  PlainLabel* checks_;
  Table* wrong_;
  Histogram* histogram_;
  PlainLabel* method_;
  Table* counts_;
  PlainLabel* notes_;
};

}  // namespace kernelpad::ui
