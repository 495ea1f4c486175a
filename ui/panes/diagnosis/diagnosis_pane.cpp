#include "ui/panes/diagnosis/diagnosis_pane.h"

#include "core/report/phrases.h"
#include "ui/kit/veil.h"

namespace kernelpad::ui {
namespace {

/// It keeps to one line, so that what is below it never moves.
class ElidedLabel : public PlainLabel {
 public:
  ElidedLabel() : PlainLabel(QString(), Colour::Muted) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).drawText(rect(), Qt::AlignLeft | Qt::AlignVCenter,
                            fontMetrics().elidedText(text(), Qt::ElideRight, width()));
  }
};

QString sourceOfFigures(const RunResult& run, const Diagnosis& diagnosis) {
  if (!diagnosis.metrics.simulated) return "From the counters of " + run.device.title();
  return run.device.simulated ? "From the simulator's counts"
                              : "From the simulator's counts, at its small size";
}

}  // namespace

DiagnosisPane::DiagnosisPane(Context& context, const QString& title, QString purpose)
    : WindowPart(context),
      purpose_(std::move(purpose)),
      source_(named("State of " + title, new ElidedLabel)),
      veil_(new Veil) {
  setAccessibleName(title);
  bar_->setContentsMargins(2 * kGrid, kGrid / 2, kGrid, kGrid / 2);
  bar_->setSpacing(kGrid);
  bar_->addWidget(source_, 1);
  resume_ = addButton(*bar_, commands_.action("findCauses"));
  variants_ = addChooser(*bar_, "Variant in " + title, "The variant that every pane shows");
  variants_->setMaximumWidth(20 * kGrid);
  bar_->addStrut(variants_->sizeHint().height());
  QWidget* page = surface();
  QVBoxLayout* column = addColumn(*page);
  column->addLayout(bar_);
  column->addLayout(layers_, 1);
  addWidget(page);

  connect(variants_, &QComboBox::activated, this,
          [this] { current_.choose(variants_->currentText()); });
  connect(&current_, &CurrentDiagnosis::changed, this, &DiagnosisPane::refresh);
}

void DiagnosisPane::setBody(QWidget* body) {
  layers_->addWidget(body, 0, 0);
  layers_->addWidget(veil_, 0, 0);
}

QComboBox* DiagnosisPane::addOwnChooser(const QString& name, const QString& toolTip) {
  offersVariants_ = false;
  QComboBox* box = addChooser(*bar_, name, toolTip);
  box->setMaximumWidth(variants_->maximumWidth());
  return box;
}

void DiagnosisPane::showEvent(QShowEvent* /*event*/) {
  current_.setWanted(this, true);
  refresh();
}

void DiagnosisPane::hideEvent(QHideEvent* /*event*/) {
  current_.setWanted(this, false);
  presented_ = nullptr;
}

DiagnosisPane::Notice DiagnosisPane::notice() const {
  using enum CurrentDiagnosis::State;
  const std::optional<RunResult>& result = current_.document().result();
  const VariantResult* variant = current_.variant();
  switch (current_.state()) {
    case NoResult:
      return {purpose_, "run"};
    case Waiting:
      return {"Waiting for the run or sweep to end…", "stop"};
    case Collecting:
      return {result && result->device.simulated ? "Reading the simulator's counts…"
                                                 : "Reading the GPU's counters…"};
    case Whole:
      return {"These figures could not be measured.", "showCauses"};
    case Stopped:
      return {"Stopped before all was measured.", "findCauses"};
    case Outdated:
      return {"The text has changed since this run.", "run"};
    case Elsewhere:
      return {"This run was on another device.", "run"};
    case Impossible:
      break;
  }
  if (variant != nullptr && variant->failed())
    return {"This variant failed. Mend that first, and then ask why it is slow.", "showResult"};
  if (variant != nullptr && variant->calls) return {phrases::kNoCausesForCalls, "showResult"};
  return {"The run did not finish, so nothing more was measured.", "run"};
}

void DiagnosisPane::listVariants() {
  QStringList names;
  if (const std::optional<RunResult>& result = current_.document().result()) {
    for (const VariantResult& variant : result->variants) names.append(variant.name);
  }
  QStringList listed;
  for (int index = 0; index < variants_->count(); ++index) listed << variants_->itemText(index);
  // A run in progress has only some of its variants.
  if (names != listed && current_.state() != CurrentDiagnosis::State::Waiting) {
    variants_->clear();
    variants_->addItems(names);
  }
  if (const VariantResult* variant = current_.variant()) variants_->setCurrentText(variant->name);
  variants_->setVisible(offersVariants_ && variants_->count() > 1);
}

void DiagnosisPane::refresh() {
  using enum CurrentDiagnosis::State;
  if (!isVisible()) return;
  const Document& document = current_.document();
  const std::optional<RunResult>& result = document.result();
  const CurrentDiagnosis::State state = current_.state();
  const Diagnosis* diagnosis = current_.diagnosis();
  const bool presentable = result && diagnosis != nullptr && canPresent(*diagnosis);
  const auto [sentence, command] = notice();
  if (presentable) {
    present(*current_.variant(), *diagnosis);
    presented_ = &document;
  } else if (state != Waiting && state != Collecting && state != Outdated) {
    presented_ = nullptr;
  }
  // What it last showed stays, dimmed, until there is something newer.
  setEmpty(presented_ != &document);
  setPlaceholder(sentence, command.isEmpty() ? nullptr : commands_.action(command));
  source_->setText(presentable && state == Whole ? sourceOfFigures(*result, *diagnosis) : sentence);
  source_->setToolTip(plainToolTip(source_->text()));
  resume_->setVisible(state == Stopped);
  veil_->setHidden(presentable && state != Outdated && state != Waiting);
  listVariants();
}

}  // namespace kernelpad::ui
