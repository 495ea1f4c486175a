#include "ui/panes/history/stored_causes.h"

namespace kernelpad::ui {
namespace {

QString headingOf(const StoredCauses::Run& run) {
  return run.title.left(1).toUpper() + run.title.mid(1);
}

std::optional<Diagnosis> storedDiagnosis(const StoredCauses::Run& run, const QString& variant) {
  const auto found = std::ranges::find(run.record.variants, variant, &VariantResult::name);
  return found != run.record.variants.end() ? found->diagnosis : std::nullopt;
}

QString storedAnswer(const StoredCauses::Run& run, const std::optional<Diagnosis>& diagnosis) {
  if (!diagnosis || !diagnosis->judged())
    return headingOf(run) + " has no causes for this variant. They are kept while Causes is open.";
  QStringList lines{headingOf(run) + (diagnosis->metrics.simulated ? ", simulated: " : ": ") +
                    diagnosis->answer()};
  for (const Cause& cause : diagnosis->causes.mid(1)) lines << cause.message + ' ' + cause.advice;
  return lines.join('\n');
}

}  // namespace

StoredCauses::StoredCauses() {
  setAccessibleName("Stored causes");
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* contents = new QWidget;
  QVBoxLayout* column = addColumn(*contents, {kGrid, kGrid / 2, kGrid, kGrid}, kGrid);
  variants_ = addChooser(*column, "Stored variant", "The variant whose causes are shown");
  column->setAlignment(variants_, Qt::AlignLeft);
  addWidgets(*column, {answers_, table_});
  column->addStretch(1);
  setWidget(contents);
  connect(variants_, &QComboBox::activated, this, &StoredCauses::fill);
}

void StoredCauses::present(const Run& run, const std::optional<Run>& earlier) {
  if (!std::ranges::equal(run.record.variants, run_.record.variants, {}, &VariantResult::name,
                          &VariantResult::name)) {
    variants_->clear();
    for (const VariantResult& variant : run.record.variants) variants_->addItem(variant.name);
  }
  variants_->setVisible(variants_->count() > 1);
  run_ = run;
  earlier_ = earlier;
  fill();
}

void StoredCauses::fill() {
  const std::optional<Diagnosis> own = storedDiagnosis(run_, variants_->currentText());
  QStringList paragraphs{storedAnswer(run_, own)};
  std::optional<MetricsTable::Side> other;
  if (earlier_) {
    const std::optional<Diagnosis> before = storedDiagnosis(*earlier_, variants_->currentText());
    paragraphs << storedAnswer(*earlier_, before);
    if (own && before && own->metrics.simulated == before->metrics.simulated) {
      other = {headingOf(*earlier_), before->metrics};
    } else if (own && before) {
      paragraphs << "The simulator's counts cannot be compared with a GPU's.";
    }
  }
  answers_->setText(paragraphs.join("\n\n"));
  table_->setVisible(own.has_value());
  if (own) table_->present({headingOf(run_), own->metrics}, other);
}

}  // namespace kernelpad::ui
