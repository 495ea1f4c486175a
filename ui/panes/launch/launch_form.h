#pragma once

#include <QLineEdit>
#include <QPointer>
#include <QScrollArea>
#include <QStackedWidget>

#include "core/source/directive_fields.h"
#include "ui/kit/placeholder.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {

/// The //> lines as controls. The text stays the only state: a control edits its part of a line.
class LaunchForm : public QStackedWidget {
 public:
  explicit LaunchForm(Context& context);

 protected:
  void showEvent(QShowEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void refresh();
  void read(const Document& document);
  void rebuild();
  QWidget* controlFor(qsizetype row, qsizetype index);
  void commit(qsizetype row, qsizetype index, const QString& value);

  const Documents& documents_;
  Placeholder* placeholder_;
  QScrollArea* scroller_;
  PlainLabel* refusal_;
  /// What the rows were read from.
  QPointer<const Document> document_;
  int revision_ = -1;
  QList<DirectiveRow> rows_;
  /// The words, names and labels that the controls were built for.
  QStringList shape_;
  /// For each field of each row, in order.
  QList<QWidget*> controls_;
  /// It has a value that is not yet in the text.
  QPointer<QLineEdit> typedIn_;
};

}  // namespace kernelpad::ui
