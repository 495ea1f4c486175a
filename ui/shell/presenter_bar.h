#pragma once

#include <QComboBox>
#include <QToolButton>

#include "ui/kit/commands.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {

/// The strip under a presentation. It has the focus, and with it the keys, unless the code is being
/// edited.
class PresenterBar : public QWidget {
  Q_OBJECT

 public:
  /// `views` are the names of what can stand beside the code.
  PresenterBar(Commands& commands, const QStringList& views);

  QString view() const { return views_->currentText(); }
  /// It takes the first if there is none of this name.
  void setView(const QString& name);
  /// `index` is that of the variant that is shown, or -1.
  void present(const QStringList& variants, qsizetype index);
  /// The class is to guess first.
  bool hidesResult() const { return commands_.action("guessFirst")->isChecked() && !revealed_; }
  void hideAgain() { revealed_ = false; }

 signals:
  void variantChosen(const QString& name);
  /// view() or hidesResult() has changed.
  void viewChanged();

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  /// Takes the keys that a watched view has no use for.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void stepBy(int steps);
  void reveal();

  Commands& commands_;
  PlainLabel* variant_;
  PlainLabel* keys_;
  QComboBox* views_ = nullptr;
  QToolButton* reveal_;
  QStringList variants_;
  qsizetype index_ = -1;
  bool revealed_ = false;
};

}  // namespace kernelpad::ui
