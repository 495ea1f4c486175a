#include <QApplication>
#include <QClipboard>
#include <QRegularExpression>

#include "ui/kit/registry.h"
#include "ui/panes/diagnosis/cause_view.h"
#include "ui/panes/diagnosis/diagnosis_pane.h"

namespace kernelpad::ui {
namespace {

/// A remedy that has a command ends with it.
constexpr const char* kBeforeCommand = "run: ";

/// The answer, large, with the causes below it by their cost.
class CausesPane : public DiagnosisPane {
 public:
  explicit CausesPane(Context& context)
      : DiagnosisPane(context, "Causes",
                      "After a run, this says what limits the kernel, which line is to blame, and "
                      "how to mend it.") {
    addCommands();
    auto* contents = new QWidget;
    QVBoxLayout* column = addColumn(*contents, {2 * kGrid, 0, 2 * kGrid, kGrid}, kGrid / 2);
    addWidgets(*column, {headline_, answer_, advice_});
    causes_->setSpacing(kGrid / 2);
    column->addLayout(causes_);
    column->addSpacing(kGrid / 2);
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(kGrid);
    addButton(*buttons, commands_.action("showTraffic"));
    addButton(*buttons, commands_.action("showFigures"));
    buttons->addStretch();
    column->addLayout(buttons);
    column->addSpacing(kGrid / 2);
    addWidgets(*column, {notes_, refusal_, remedy_});
    auto* copying = new QHBoxLayout;
    addOccasionalButton(*copying, copy_);
    copying->addStretch();
    column->addLayout(copying);
    column->addStretch(1);

    auto* scroller = named("Answer and causes", new Scroller);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidget(contents);
    setBody(scroller);
  }

 protected:
  bool canPresent(const Diagnosis& diagnosis) const override {
    return diagnosis.judged() || diagnosis.finished;
  }

  void present(const VariantResult& /*variant*/, const Diagnosis& diagnosis) override {
    presentAnswer(diagnosis);
    while (views_.size() < diagnosis.causes.size()) {
      causes_->addWidget(views_.emplace_back(
          new CauseView(views_.size() + 1, [this](int line) { workbench_.showLine(line); })));
    }
    for (qsizetype rank = 0; rank < views_.size(); ++rank) {
      views_[rank]->setVisible(rank < diagnosis.causes.size());
      if (rank < diagnosis.causes.size())
        views_[rank]->present(diagnosis.causes[rank], current_.document().resultIsCurrent());
    }
    notes_->present(diagnosis.notes.join(' '));
    const Problem refusal = diagnosis.refusal.value_or(Problem());
    refusal_->present(refusal.message);
    remedy_->present(refusal.remedy);
    copy_->setEnabled(!refusal.remedy.isEmpty());
    copy_->setIconText(refusal.remedy.contains(kBeforeCommand) ? "Copy the command"
                                                               : "Copy the remedy");
  }

 private:
  void addCommands() {
    const MenuSection menu = commands_.section("Run", 4, this);
    menu.add("findCauses",
             {.text = "Find the Causes",
              .brief = "Find the causes",
              .toolTip = "Say what limits this variant, and which line is to blame"},
             [this] {
               current_.resume();
               workbench_.show("Causes");
             });
    copy_ = menu.add("copyRemedy", {.text = "Copy How to Allow the GPU's Counters"}, [this] {
      QApplication::clipboard()->setText(remedy_->text().section(kBeforeCommand, -1));
      workbench_.notify("It is on the clipboard.");
    });
    copy_->setEnabled(false);
  }

  /// The three labels together hold Diagnosis::answer().
  void presentAnswer(const Diagnosis& diagnosis) {
    static const QRegularExpression endOfClause("[.,] ");
    const qsizetype stop = diagnosis.summary.indexOf(endOfClause);
    const qsizetype length = stop < 0 ? diagnosis.summary.size() : stop + 1;
    const Cause first = diagnosis.causes.value(0);
    headline_->setText(diagnosis.judged() ? diagnosis.summary.left(length) : "No answer");
    headline_->setColour(diagnosis.judged() ? Colour::Text : Colour::Muted);
    answer_->present((diagnosis.summary.mid(length) + ' ' + first.message).trimmed());
    advice_->present(first.advice);
  }

  PlainLabel* headline_ = named("What limits it", paragraph(Colour::Text, TextSize::Large, true));
  PlainLabel* answer_ = named("Why", paragraph());
  PlainLabel* advice_ = named("How to mend it", paragraph(Colour::Accent, TextSize::Body, true));
  QVBoxLayout* causes_ = new QVBoxLayout;
  QList<CauseView*> views_;
  PlainLabel* notes_ = named("Notes on the causes", paragraph(Colour::Muted, TextSize::Small));
  PlainLabel* refusal_ =
      named("Why there are no counters", paragraph(Colour::Muted, TextSize::Small));
  PlainLabel* remedy_ = named("How to get counters", paragraph(Colour::Text, TextSize::Small));
  QAction* copy_ = nullptr;
};

const Registration<CausesPane> kCausesPane(PaneInfo{
    .title = "Caus&es", .order = 5, .area = Qt::RightDockWidgetArea});

}  // namespace
}  // namespace kernelpad::ui
