#include "ui/shell/stage.h"

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

QString detailsOf(const RunReport& report, const VariantResult& variant) {
  QStringList lines{(variant.faults + variant.unmet).value(0).message, phrases::rates(variant)};
  for (const BufferCheck& check : variant.checks) {
    if (!check.passed)
      lines << (check.wrongCount > 0 ? phrases::comparison(check) : phrases::unwritten(check));
  }
  for (const Assessment& assessment : report.assessments) {
    if (assessment.variant == variant.name) lines << assessment.limit;
  }
  if (variant.profile && report.run->variants.size() == 1) {
    for (const auto& [label, value] : phrases::counts(variant.profile->total))
      lines << label + ": " + value;
  }
  lines.removeAll(QString());
  return lines.join('\n');
}

}  // namespace

Stage::Stage(Context& context)
    : run_(context.get<CurrentRun>()), shown_(context.get<ShownResult>()) {
  surface(this);
  variants_->setFocusPolicy(Qt::NoFocus);
  variants_->setSelectionMode(QAbstractItemView::NoSelection);
  auto* heading = new QHBoxLayout;
  heading->addWidget(verdict_, 1);
  heading->addWidget(time_);
  QVBoxLayout* layout = addColumn(*this, {3 * kGrid, 2 * kGrid, 3 * kGrid, kGrid}, 2 * kGrid);
  layout->addWidget(name_);
  layout->addLayout(heading);
  addWidgets(*layout, {details_, variants_, recorded_});
  layout->addStretch(1);
}

void Stage::present(bool hidden) {
  const Document& document = shown_.document();
  const VariantResult* variant = shown_.variant();
  const bool shown = variant != nullptr && !hidden;
  RunResult run = document.result().value_or(RunResult());
  if (variant != nullptr)
    run.variants.resize(variant - document.result()->variants.constData() + (hidden ? 0 : 1));
  QString state = variant != nullptr ? run.device.name : "Press Ctrl+Return to run this file.";
  if (variant != nullptr && document.result()->variants.size() > 1)
    state.prepend(variant->name + " on ");
  if (variant != nullptr && !document.resultIsCurrent()) state += ", before the last edit";
  if (!run_.refusal().isEmpty()) state = run_.refusal();
  name_->setText(run_.running() ? "Running…" : state);
  const VerdictLook look =
      shown ? lookOf(*variant)
            : VerdictLook{variant != nullptr ? "Your guess?" : "", {}, Colour::Accent};
  verdict_->setText(look.word);
  verdict_->setColour(look.colour);
  time_->setText(shown && variant->timing ? units::duration(variant->timing->median()) : QString());
  details_->present(shown ? detailsOf(shown_.report(), *variant) : QString());
  variants_->present(run);
  variants_->setHidden(run.variants.isEmpty() || document.result()->variants.size() < 2);
  recorded_->present(run.variants.isEmpty() ? nullptr : shown_.recordedTimes(), run.variants);
}

}  // namespace kernelpad::ui
