#include "ui/shell/command_palette.h"

#include <QCoreApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenuBar>
#include <QRegularExpression>

namespace kernelpad::ui {
namespace {

constexpr qsizetype kMostRowsShown = 12;

QString wordsOf(const QAction& action) {
  static const QRegularExpression mnemonic("&(.)");
  return action.text().replace(mnemonic, "\\1").remove(u'…');
}

QRegularExpressionMatch placeIn(const QString& query) {
  static const QRegularExpression place(R"(^:\s*(\d{1,9})(?:[:,]\s*(\d{1,9}))?\s*$)");
  return place.match(query);
}

}  // namespace

CommandPalette::CommandPalette(QMainWindow& window) : QFrame(&window), window_(window) {
  setFrameShape(QFrame::StyledPanel);
  setAutoFillBackground(true);
  query_->setPlaceholderText("A command, or : and a line number");
  query_->installEventFilter(this);
  list_->horizontalHeader()->hide();
  list_->setFocusPolicy(Qt::NoFocus);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(kGrid, kGrid, kGrid, kGrid);
  addWidgets(*layout, {query_, list_});
  connect(query_, &QLineEdit::textChanged, this, &CommandPalette::filter);
  connect(list_, &Table::rowChosen, this, &CommandPalette::choose);
  hide();
}

void CommandPalette::collect(const QList<QAction*>& actions, const QString& path) {
  for (QAction* action : actions) {
    if (QMenu* menu = action->menu()) {
      emit menu->aboutToShow();
      collect(menu->actions(), path + (path.isEmpty() ? "" : " › ") + wordsOf(*action));
    } else if (!action->isSeparator() && action->isEnabled()) {
      all_.append({action, path});
    }
  }
}

void CommandPalette::open(const QString& text) {
  if (!isVisible()) hadFocus_ = window_.focusWidget();
  all_.clear();
  collect(window_.menuBar()->actions(), {});
  query_->setText(text);
  filter();
  show();
  raise();
  giveFocusTo(*query_);
}

void CommandPalette::filter() {
  const QString query = query_->text().trimmed();
  listed_ = all_;
  for (const QString& word : query.split(' ')) {
    listed_.removeIf([&](const Command& command) {
      return !command.action ||
             !(command.path + ' ' + wordsOf(*command.action)).contains(word, Qt::CaseInsensitive);
    });
  }
  std::ranges::stable_sort(listed_, {}, [&](const Command& command) {
    const QString words = wordsOf(*command.action);
    return std::pair(words.compare(query, Qt::CaseInsensitive) != 0,
                     !words.startsWith(query, Qt::CaseInsensitive));
  });
  QList<Row> rows;
  for (const Command& command : std::as_const(listed_)) {
    rows.append({{wordsOf(*command.action) + (command.action->isChecked() ? "  ✓" : "")},
                 {command.path, Colour::Muted},
                 {command.action->shortcut().toString(QKeySequence::NativeText), Colour::Muted}});
  }
  if (query.startsWith(':')) {
    const QString line = placeIn(query).captured(1);
    rows = {{{line.isEmpty() ? "Type a line, or line:column" : "Go to line " + line}, {}, {}}};
  }
  if (rows.isEmpty()) rows = {{{"No command has these words.", Colour::Muted}, {}, {}}};
  list_->setContents({{"Command", Column::Stretch}, {"Menu"}, {"Keys", Column::Number}}, rows);
  list_->selectRow(0);
  list_->setFixedHeight(static_cast<int>(std::min(rows.size(), kMostRowsShown)) *
                        list_->rowHeight(0));
  layout()->activate();
  constexpr int kWidth = 72 * kGrid;
  setGeometry((window_.width() - kWidth) / 2, window_.menuBar()->height() + kGrid, kWidth,
              sizeHint().height());
}

void CommandPalette::choose(int row) {
  const QString query = query_->text().trimmed();
  const QRegularExpressionMatch place = placeIn(query);
  const QPointer<QAction> action = query.startsWith(':') ? nullptr : listed_.value(row).action;
  if (!action && !place.hasMatch()) return;
  dismiss();
  if (action) {
    action->trigger();
  } else {
    emit placeChosen(place.captured(1).toInt(), place.captured(2).toInt());
  }
}

void CommandPalette::dismiss() {
  if (hadFocus_) hadFocus_->setFocus();
  hide();
}

bool CommandPalette::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::FocusOut &&
      static_cast<QFocusEvent*>(event)->reason() == Qt::MouseFocusReason)
    hide();
  if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  const bool moves =
      key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown;
  const bool chooses = key == Qt::Key_Return || key == Qt::Key_Enter;
  if (!moves && !chooses && key != Qt::Key_Escape && key != Qt::Key_Tab) return false;
  if (event->type() == QEvent::KeyPress) {
    if (moves) QCoreApplication::sendEvent(list_, event);
    if (chooses) choose(list_->currentIndex().row());
    if (key == Qt::Key_Escape) dismiss();
  }
  event->accept();
  return true;
}

}  // namespace kernelpad::ui
