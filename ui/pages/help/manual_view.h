#pragma once

#include "ui/views/markdown_view.h"

namespace kernelpad::ui {

/// One page of the manual, with its tables, code, links and images. It loads nothing from the disk
/// or the network.
class ManualView : public MarkdownView {
 public:
  ManualView();

  /// The paths of its images start at `page`.
  void showPage(const QString& page, const QString& markdown);
  /// False if no heading has this anchor.
  bool scrollToHeading(const QString& anchor);

 protected:
  bool event(QEvent* event) override;
  bool focusNextPrevChild(bool next) override;
  /// Left and Right go from link to link, and Return follows one.
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void decorate();
  void fitToWidth();

  QString page_;
  /// The page as Markdown.
  QString source_;
};

}  // namespace kernelpad::ui
