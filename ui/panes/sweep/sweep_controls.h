#pragma once

#include <QLineEdit>
#include <QMenu>

#include "core/jobs/sweep_job.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {

/// The controls that say what to sweep: the variants, further axes, the sizes and a search's
/// budget.
class SweepControls : public QObject {
 public:
  /// They are added to `bar`. The actions start a sweep and a search.
  SweepControls(QLayout& bar, QAction* sweep, QAction* search);

  /// Offers what suits this text.
  void follow(const QString& name, const QByteArray& text);
  /// Forgets what was chosen for another document.
  void reset();
  void fillIn(SweepRequest& request, bool search) const;
  /// Before the `where` lines, if they are enough to be worth a search; else 0.
  qsizetype combinationsToSearch() const;

 private:
  QStringList overs() const;
  void showSpace();

  QComboBox* variants_;
  QLineEdit* over_ = named("Sweep over", new QLineEdit);
  QToolButton* sizesButton_ = named("Problem sizes", new QToolButton);
  QMenu* sizesMenu_ = new QMenu(sizesButton_);
  QToolButton* searchButton_ = nullptr;
  QComboBox* budgets_ = nullptr;
  std::optional<SourceFile> file_;
  Experiment experiment_;
  SweepSpace space_;
  /// Whether an axis is a size, where the user has said so.
  QHash<QString, bool> chosenSizes_;
};

}  // namespace kernelpad::ui
