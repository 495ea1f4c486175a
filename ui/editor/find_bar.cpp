#include "ui/editor/find_bar.h"

#include <QKeyEvent>
#include <QRegularExpression>

#include "core/base/units.h"
#include "ui/kit/icons.h"

namespace kernelpad::ui {
namespace {

using Scintilla = QsciScintillaBase;

constexpr int kFoundIndicator = 13;
constexpr qsizetype kMostMarked = 2000;

QString expanded(const QString& replacement, const QRegularExpressionMatch& match) {
  QString text;
  for (qsizetype at = 0; at < replacement.size(); ++at) {
    if (replacement[at] != '\\' || at + 1 == replacement.size()) {
      text += replacement[at];
    } else if (const QChar next = replacement[++at]; next.isDigit()) {
      text += match.captured(next.digitValue());
    } else {
      text += QString(next).replace('n', '\n').replace('t', '\t');
    }
  }
  return text;
}

QToolButton* addTool(QBoxLayout& row, const QString& text, const QString& name) {
  auto* button = named(name, new QToolButton);
  button->setText(text);
  button->setToolTip(name);
  row.addWidget(button);
  return button;
}

QHBoxLayout* rowWith(QLineEdit* field, const QString& name) {
  field->setAccessibleName(name);
  field->setPlaceholderText(name);
  field->setFixedWidth(28 * kGrid);
  auto* row = new QHBoxLayout;
  row->setContentsMargins({});
  row->setSpacing(kGrid / 2);
  row->addWidget(field);
  return row;
}

}  // namespace

FindBar::FindBar() {
  QHBoxLayout* find = rowWith(pattern_, "Find");
  connect(addTool(*find, "↑", "Find previous"), &QToolButton::clicked, this,
          &FindBar::findPrevious);
  connect(addTool(*find, "↓", "Find next"), &QToolButton::clicked, this, &FindBar::findNext);
  matchCase_ = addTool(*find, "Aa", "Match case");
  wholeWords_ = addTool(*find, "Word", "Whole words");
  expression_ = addTool(*find, ".*", "Regular expression");
  count_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  find->addSpacing(kGrid);
  find->addWidget(count_, 1);
  QToolButton* closer = addTool(*find, {}, "Close the search");
  closer->setIcon(icon("close"));
  connect(closer, &QToolButton::clicked, this, &FindBar::dismiss);

  QHBoxLayout* change = rowWith(replacement_, "Replace with");
  connect(addTool(*change, "Replace", "Replace this one"), &QToolButton::clicked, this,
          &FindBar::replaceSelected);
  connect(addTool(*change, "Replace all", "Replace all"), &QToolButton::clicked, this, [this] {
    search();
    const qsizetype count = matches_.size();
    replace(matches_);
    if (count > 0) count_->setText(units::count(count) + " replaced");
    if (count > 0) count_->setColour(Colour::Muted);
  });
  change->addStretch();
  replaceRow_->setLayout(change);

  QVBoxLayout* layout = addColumn(*this, {kGrid, kGrid / 2, kGrid, kGrid / 2}, kGrid / 2);
  layout->addLayout(find);
  layout->addWidget(replaceRow_);

  const auto searchAfresh = [this] {
    search();
    selectFrom(editor_->SendScintilla(Scintilla::SCI_GETSELECTIONSTART));
  };
  connect(pattern_, &QLineEdit::textEdited, this, searchAfresh);
  for (QToolButton* option : {matchCase_, wholeWords_, expression_}) {
    option->setCheckable(true);
    connect(option, &QToolButton::toggled, this, searchAfresh);
  }
  hide();
}

void FindBar::setEditor(CodeEditor* editor) {
  if (editor == editor_) return;
  if (editor_) {
    editor_->disconnect(&pause_);
    editor_->clearIndicatorRange(0, 0, editor_->lines(), 0, kFoundIndicator);
  }
  editor_ = editor;
  connect(editor, &QsciScintilla::textChanged, &pause_, qOverload<>(&QTimer::start));
  if (isVisible()) search();
}

void FindBar::open(bool replacing) {
  if (const QString selected = editor_->selectedText();
      !selected.isEmpty() && !selected.contains('\n')) {
    pattern_->setText(expression_->isChecked() ? QRegularExpression::escape(selected) : selected);
  }
  replaceRow_->setVisible(replacing);
  show();
  pattern_->selectAll();
  pattern_->setFocus();
  search();
}

void FindBar::search() {
  QString pattern =
      expression_->isChecked() ? pattern_->text() : QRegularExpression::escape(pattern_->text());
  if (wholeWords_->isChecked()) pattern = R"((?<!\w)(?:)" + pattern + R"()(?!\w))";
  QRegularExpression::PatternOptions options = QRegularExpression::MultilineOption;
  options.setFlag(QRegularExpression::CaseInsensitiveOption, !matchCase_->isChecked());
  const QRegularExpression expression(pattern, options);
  error_ = expression.isValid() ? QString() : expression.errorString();
  matches_.clear();
  if (expression.isValid() && !pattern_->text().isEmpty()) {
    const QString text = editor_->utf8();
    qsizetype counted = 0;
    long bytes = 0;
    const auto byteOf = [&](qsizetype index) {
      bytes += QStringView(text).mid(counted, index - counted).toUtf8().size();
      counted = index;
      return bytes;
    };
    for (const QRegularExpressionMatch& match : expression.globalMatch(text)) {
      matches_.append({byteOf(match.capturedStart()), byteOf(match.capturedEnd()),
                       expression_->isChecked() ? expanded(replacement_->text(), match)
                                                : replacement_->text()});
    }
  }
  editor_->indicatorDefine(QsciScintilla::RoundBoxIndicator, kFoundIndicator);
  editor_->setIndicatorForegroundColor(colour(Colour::Warning), kFoundIndicator);
  editor_->SendScintilla(Scintilla::SCI_INDICSETALPHA, kFoundIndicator, 40);
  editor_->SendScintilla(Scintilla::SCI_SETINDICATORCURRENT, kFoundIndicator);
  editor_->SendScintilla(Scintilla::SCI_INDICATORCLEARRANGE, 0, editor_->length());
  for (const Match& match : matches_.mid(0, isVisible() ? kMostMarked : 0))
    editor_->SendScintilla(Scintilla::SCI_INDICATORFILLRANGE, match.start, match.end - match.start);
  showCount();
}

void FindBar::showCount() {
  const auto selected = std::ranges::find(
      matches_, editor_->SendScintilla(Scintilla::SCI_GETSELECTIONSTART), &Match::start);
  QString text = units::count(matches_.size()) + " found";
  if (selected != matches_.end())
    text = units::count(selected - matches_.begin() + 1) + " of " + units::count(matches_.size());
  if (matches_.isEmpty()) text = error_.isEmpty() ? "Not found" : error_;
  count_->setText(pattern_->text().isEmpty() ? QString() : text);
  count_->setColour(matches_.isEmpty() ? Colour::Bad : Colour::Muted);
}

void FindBar::select(const Match& match) {
  editor_->moveCaretTo(editor_->positionAt(match.start));
  editor_->SendScintilla(Scintilla::SCI_SETSEL, match.start, match.end);
  showCount();
}

void FindBar::selectFrom(long byte) {
  const auto next = std::ranges::lower_bound(matches_, byte, {}, &Match::start);
  if (!matches_.isEmpty()) select(next == matches_.end() ? matches_.first() : *next);
}

void FindBar::findNext() {
  if (pattern_->text().isEmpty()) open(false);
  search();
  const long start = editor_->SendScintilla(Scintilla::SCI_GETSELECTIONSTART);
  const long end = editor_->SendScintilla(Scintilla::SCI_GETSELECTIONEND);
  const bool onEmptyMatch = std::ranges::any_of(
      matches_, [&](const Match& match) { return match.start == start && match.end == start; });
  selectFrom(onEmptyMatch ? end + 1 : end);
}

void FindBar::findPrevious() {
  if (pattern_->text().isEmpty()) open(false);
  search();
  const auto next = std::ranges::lower_bound(
      matches_, editor_->SendScintilla(Scintilla::SCI_GETSELECTIONSTART), {}, &Match::start);
  if (!matches_.isEmpty()) select(next == matches_.begin() ? matches_.last() : *(next - 1));
}

void FindBar::replace(const QList<Match>& matches) {
  // As one edit, because the whole window answers to each.
  const QByteArray before = editor_->utf8();
  QByteArray after;
  long copied = 0;
  for (const Match& match : matches) {
    after += before.mid(copied, match.start - copied) + match.replacement.toUtf8();
    copied = match.end;
  }
  editor_->changeTextTo(after + before.mid(copied));
  pause_.stop();
  search();
}

void FindBar::replaceSelected() {
  search();
  const long start = editor_->SendScintilla(Scintilla::SCI_GETSELECTIONSTART);
  const auto found = std::ranges::find(matches_, start, &Match::start);
  if (found == matches_.end() ||
      found->end != editor_->SendScintilla(Scintilla::SCI_GETSELECTIONEND)) {
    selectFrom(start);
    return;
  }
  const long next =
      start + found->replacement.toUtf8().size() + (found->start == found->end ? 1 : 0);
  replace({*found});
  selectFrom(next);
}

void FindBar::dismiss() {
  hide();
  search();
  editor_->setFocus();
}

// The window's order is that of the layout, in which the buttons stand between the two fields.
bool FindBar::focusNextPrevChild(bool next) {
  if (!replacement_->isVisible() || !(next ? pattern_ : replacement_)->hasFocus())
    return QWidget::focusNextPrevChild(next);
  (next ? replacement_ : pattern_)->setFocus(next ? Qt::TabFocusReason : Qt::BacktabFocusReason);
  return true;
}

bool FindBar::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride &&
      static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
    event->accept();
    return true;
  }
  return QWidget::event(event);
}

void FindBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) {
    dismiss();
  } else if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
    QWidget::keyPressEvent(event);
  } else if (replacement_->hasFocus()) {
    replaceSelected();
  } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
    findPrevious();
  } else {
    findNext();
  }
}

}  // namespace kernelpad::ui
