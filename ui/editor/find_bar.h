#pragma once

#include <QLineEdit>
#include <QPointer>

#include "ui/editor/code_editor.h"
#include "ui/kit/controls.h"
#include "ui/kit/delay.h"

namespace kernelpad::ui {

/// Finds and replaces in one editor. It is hidden until it is opened.
class FindBar : public QWidget {
 public:
  FindBar();

  void setEditor(CodeEditor* editor);
  void open(bool replacing);
  /// Each wraps around.
  void findNext();
  void findPrevious();

 protected:
  bool event(QEvent* event) override;
  bool focusNextPrevChild(bool next) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Match {
    /// In bytes.
    long start = 0;
    long end = 0;
    QString replacement;
  };

  void search();
  void select(const Match& match);
  void selectFrom(long byte);
  void showCount();
  void replace(const QList<Match>& matches);
  void replaceSelected();
  void dismiss();

  QPointer<CodeEditor> editor_;
  QLineEdit* pattern_ = new QLineEdit;
  QLineEdit* replacement_ = new QLineEdit;
  QWidget* replaceRow_ = new QWidget;
  QToolButton* matchCase_ = nullptr;
  QToolButton* wholeWords_ = nullptr;
  QToolButton* expression_ = nullptr;
  PlainLabel* count_ = named("Matches", new PlainLabel({}, Colour::Muted));
  QList<Match> matches_;
  QString error_;
  /// Puts off a new search while the text is being typed in.
  Delay pause_{200, [this] {
                 if (isVisible()) search();
               }};
};

}  // namespace kernelpad::ui
