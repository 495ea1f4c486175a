#include "ui/editor/name_bar.h"

#include <QHeaderView>
#include <QKeyEvent>

#include "ui/kit/icons.h"

namespace kernelpad::ui {

NameBar::NameBar() {
  auto* closer = named("Close the name bar", new QToolButton);
  closer->setIcon(icon("close"));
  name_->setMinimumWidth(10 * kGrid);
  name_->setMaximumWidth(28 * kGrid);
  heading_->setMinimumWidth(kGrid);
  auto* row = new QHBoxLayout;
  row->setSpacing(kGrid);
  row->addWidget(heading_);
  row->addWidget(name_, 1);
  row->addStretch();
  row->addWidget(closer);
  QVBoxLayout* column = addColumn(*this, {kGrid, kGrid / 2, kGrid, kGrid / 2}, kGrid / 2);
  column->addLayout(row);
  addWidgets(*column, {remark_, table_});
  table_->horizontalHeader()->hide();
  hide();

  connect(closer, &QToolButton::clicked, this, &NameBar::dismiss);
  connect(name_, &QLineEdit::returnPressed, this,
          [this] { emit nameGiven(name_->text().trimmed()); });
  connect(table_, &Table::rowChosen, this,
          [this](int chosen) { emit placeChosen(places_[chosen]); });
}

void NameBar::list(const QString& heading, const FoundName& found) {
  constexpr qsizetype kRowsShown = 6;
  places_ = found.places;
  QMap<QString, QByteArrayList> lines;
  for (const auto& [file, text] : found.texts.asKeyValueRange()) lines[file] = text.split('\n');
  QList<Row> rows;
  for (const NamePlace& place : std::as_const(places_)) {
    rows.append(
        {{QFileInfo(place.file).fileName() + ':' + QString::number(place.line),
          Colour::Muted,
          {},
          place.file},
         {.text = QString::fromUtf8(lines[place.file].value(place.line - 1).trimmed().left(400)),
          .code = true}});
  }
  table_->setContents({{"Place"}, {"Code", Column::Stretch}}, rows);
  table_->setFixedHeight(static_cast<int>(std::min(rows.size(), kRowsShown)) *
                         table_->rowHeight(0));
  table_->selectRow(0);
  heading_->setText(heading);
  say(found.caveat, Colour::Warning);
  name_->hide();
  table_->show();
  show();
  giveFocusTo(*table_);
}

void NameBar::askForName(const QString& name) {
  heading_->setText("Rename " + name + " to");
  say({}, Colour::Muted);
  table_->hide();
  name_->setText(name);
  name_->selectAll();
  name_->show();
  show();
  giveFocusTo(*name_);
}

void NameBar::say(const QString& sentence, Colour tone) {
  remark_->present(sentence);
  remark_->setColour(tone);
}

void NameBar::dismiss() {
  if (isHidden()) return;
  emit dismissed();
  hide();
}

bool NameBar::event(QEvent* event) {
  const bool key = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
  if (!key || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape) return QWidget::event(event);
  if (event->type() == QEvent::KeyPress) dismiss();
  event->accept();
  return true;
}

}  // namespace kernelpad::ui
