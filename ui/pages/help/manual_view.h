#pragma once

#include "ui/views/explanation_view.h"

namespace kernelpad::ui {

/// One page of the manual, with its tables, code, links and images. It loads nothing from the disk
/// or the network.
class ManualView : public ExplanationView {
 public:
  ManualView();

  /// The paths of its images start at `page`.
  void showPage(const QString& page, const QString& markdown);
  /// False if no heading has this anchor.
  bool scrollToHeading(const QString& anchor);

 protected:
  bool event(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void decorate();
  void fitImages();

  QString page_;
};

}  // namespace kernelpad::ui
