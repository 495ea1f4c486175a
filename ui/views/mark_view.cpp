#include "ui/views/mark_view.h"

#include <QPainter>

#include "ui/kit/icons.h"

namespace kernelpad::ui {
namespace {

/// An icon that follows the theme.
class MarkSymbol : public QWidget {
 public:
  MarkSymbol(const QString& name, Colour meaning) : icon_(icon(name, meaning)) {
    setFixedSize(fontMetrics().height(), fontMetrics().height());
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    icon_.paint(&painter, rect());
  }

 private:
  QIcon icon_;
};

}  // namespace

VerdictLook lookOf(SubmissionMark::Outcome outcome) {
  using enum SubmissionMark::Outcome;
  const QString word = phrases::outcome(outcome);
  if (outcome == Passed) return {word, "correct", Colour::Good};
  if (outcome == Unmarked) return {word, "unchecked", Colour::Muted};
  return outcome <= Warning ? VerdictLook{word, "warning", Colour::Warning}
                            : VerdictLook{word, "error", Colour::Bad};
}

MarkView::MarkView(const QString& accessibleName) {
  setAccessibleName(accessibleName);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* contents = new QWidget;
  column_ = addColumn(*contents, {2 * kGrid, kGrid, 2 * kGrid, kGrid}, kGrid / 2);
  auto* heading = new QHBoxLayout;
  heading->addWidget(named(accessibleName + " outcome", outcome_), 1);
  heading->addWidget(named(accessibleName + " score", score_));
  column_->addWidget(named(accessibleName + " state", state_));
  column_->addLayout(heading);
  column_->addStretch();
  setWidget(contents);
}

void MarkView::present(const SubmissionMark& mark, const QString& state, bool current) {
  const auto tone = [current](Colour meaning) { return current ? meaning : Colour::Muted; };
  const VerdictLook look = lookOf(mark.outcome);
  state_->present(state);
  outcome_->present(mark.passed() || !mark.marked() ? look.word
                                                    : "Not passed: " + look.word.toLower());
  outcome_->setColour(tone(look.colour));
  score_->present(mark.marked() ? QString("Score %1").arg(mark.score) : QString());
  // A student who is reading keeps the place and the focus while others are marked.
  const QStringList shown = phrases::feedback(mark) << (current ? "current" : "");
  if (std::exchange(shown_, shown) == shown) return;

  if (items_ != nullptr) {
    items_->hide();
    items_->deleteLater();
  }
  items_ = new QWidget;
  addColumn(*items_, {0, kGrid / 2, 0, 0}, kGrid);
  const Colour text = tone(Colour::Text);
  if (const QString right = phrases::whatIsRight(mark); !right.isEmpty())
    addItem("correct", tone(Colour::Good), right, text);
  for (const MarkReason& reason : mark.reasons)
    addItem(look.icon, tone(look.colour), reason.text, text, reason.line);
  for (const MarkedLimit& limit : mark.limits) {
    if (limit.met()) addItem("correct", tone(Colour::Good), phrases::markedLimit(limit), text);
  }
  for (const QString& note : mark.notes) addItem("note", Colour::Muted, note, text);
  column_->insertWidget(column_->count() - 1, items_);
  items_->show();
}

void MarkView::addItem(const QString& symbol, Colour meaning, const QString& text,
                       Colour textColour, std::optional<int> line) {
  auto* item = new QWidget;
  QHBoxLayout* row = addRow(*item, {}, kGrid);
  row->addWidget(new MarkSymbol(symbol, meaning), 0, Qt::AlignTop);
  row->addWidget((new PlainLabel(text, textColour))->asParagraph(), 1, Qt::AlignTop);
  if (line) {
    auto* button = named(QString("Go to line %1").arg(*line), new QToolButton);
    button->setText("Show");
    button->setToolTip(button->accessibleName());
    connect(button, &QToolButton::clicked, this, [this, line] { emit lineChosen(*line); });
    row->addWidget(button, 0, Qt::AlignTop);
  }
  items_->layout()->addWidget(item);
}

}  // namespace kernelpad::ui
