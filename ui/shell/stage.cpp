#include "ui/shell/stage.h"

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

/// What the class is to guess of `variant`. It must give nothing away.
QString questionOn(const RunResult& run, const VariantResult& variant, bool timed) {
  const qsizetype at = &variant - run.variants.constData();
  if (at == 0 && run.variants.size() == 1)
    return "Does this code give the right result? If not, what goes wrong?";
  if (at == 0)
    return timed ? "Is it correct? And how long does it take?"
                 : "Is it correct? And where does it waste work?";
  const QString& before = run.variants[at - 1].name;
  return timed ? "Is it correct? Is it faster or slower than " + before + ", and by how much?"
               : "Is it correct? Has it more or fewer sectors, bank conflicts and divergent "
                 "branches than " +
                     before + '?';
}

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
    lines << phrases::countTerms(variant.profile->total);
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
  const auto [times, ofOriginal] = shown_.recordedTimes();
  QString details;
  if (shown) details = detailsOf(shown_.report(), *variant);
  if (variant != nullptr && hidden)
    details = questionOn(*document.result(), *variant,
                         !run.device.simulated || (times != nullptr && !ofOriginal));
  details_->present(details);
  variants_->present(run);
  variants_->setHidden(run.variants.isEmpty() || document.result()->variants.size() < 2);

  recorded_->present({times, ofOriginal}, run.variants);
}

}  // namespace kernelpad::ui
