#pragma once

#include <QLineEdit>

#include "core/language/name_search.h"
#include "ui/kit/controls.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// Under the code: the places of a name, or the field for its new name. It is hidden until then.
class NameBar : public QWidget {
  Q_OBJECT

 public:
  NameBar();

  void list(const QString& heading, const FoundName& found);
  void askForName(const QString& name);
  /// Below the heading.
  void say(const QString& sentence, Colour tone);
  void dismiss();

 signals:
  void placeChosen(const kernelpad::NamePlace& place);
  void nameGiven(const QString& name);
  void dismissed();

 protected:
  bool event(QEvent* event) override;

 private:
  PlainLabel* heading_ = named("Name bar", new PlainLabel);
  QLineEdit* name_ = named("New name", new QLineEdit);
  PlainLabel* remark_ = named("Remark on the name", paragraph(Colour::Muted, TextSize::Small));
  Table* table_ = new Table("Places", Table::Height::Scrolls);
  QList<NamePlace> places_;
};

}  // namespace kernelpad::ui
