#include "ui/panes/result/variant_details.h"

#include <QFileInfo>

#include "core/report/phrases.h"
#include "core/report/sustained_text.h"

namespace kernelpad::ui {
namespace {

QString faultText(const VariantResult& variant, bool warnings) {
  QStringList paragraphs;
  for (const Fault& fault : variant.faults + variant.unmet) {
    if (fault.warning != warnings) continue;
    const Diagnostic message = phrases::asDiagnostics(fault, {}).first();
    QString place;
    if (message.line) {
      const QString header = fault.inHeader ? " of " + QFileInfo(message.file).fileName() : "";
      place = "Line " + QString::number(*message.line) + header + ". ";
    }
    paragraphs.append(place + fault.message);
  }
  return paragraphs.join("\n\n");
}

}  // namespace

VariantDetails::VariantDetails() {
  addWidgets(*addColumn(*this, {}, kGrid),
             {faults_, warnings_, checks_, wrong_, wrongHint_, histogram_, method_, sustainedTime_,
              sustained_, counts_, terms_, notes_});
  connect(wrong_, &Table::rowChosen, this, [this](int row) {
    const auto [buffer, element] = wrongElements_.value(row);
    if (onWrongElement) onWrongElement(buffer, element);
  });
}

void VariantDetails::present(const RunResult& run, const VariantResult& variant) {
  faults_->present(faultText(variant, false));
  faults_->setColour(phrases::onlyMissesALimit(variant) ? Colour::Warning : Colour::Bad);
  warnings_->present((faultText(variant, true) + "\n\n" +
                      (variant.timing ? phrases::conditions(*variant.timing) : ""))
                         .trimmed());

  QStringList sentences;
  QList<Row> wrong;
  wrongElements_.clear();
  for (const BufferCheck& check : variant.checks) {
    if (check.compared) sentences.append(phrases::comparison(check));
    sentences.append(phrases::largestError(check));
    if (check.unwrittenCount > 0) sentences.append(phrases::unwritten(check));
    for (const WrongElement& element : check.firstWrong) {
      wrongElements_.append({check.name, element.index});
      wrong.append(
          {{phrases::wrongElement(check, element)}, {element.got, Colour::Bad}, {element.wanted}});
    }
  }
  if (variant.verdict == Verdict::Unchecked) sentences.append(phrases::whyUnchecked(run, variant));
  sentences.append(phrases::uncheckedBuffers(variant));
  sentences.removeAll(QString());
  checks_->present(sentences.join('\n'));
  wrong_->setContents(
      {{"Element", Column::Stretch}, {"Got", Column::Number}, {"Wanted", Column::Number}}, wrong);
  wrong_->setHidden(wrong.isEmpty());
  wrongHint_->present(wrong.isEmpty() || variant.calls
                          ? ""
                          : "Click an element to go to the thread and the line that wrote it.");

  histogram_->setSamples(variant.timing ? variant.timing->microseconds : QList<double>());
  const QString inTurn =
      variant.comparison ? ' ' + phrases::comparisonMethod(*variant.comparison) : QString();
  method_->present(variant.timing ? phrases::timing(*variant.timing) + inTurn : QString());
  presentSustained(variant);

  QList<Row> counts;
  for (const auto& [label, value] :
       variant.profile ? phrases::counts(variant.profile->total) : QList<phrases::Figure>()) {
    counts.append({{label}, {value}});
  }
  counts_->setContents({{"Counted"}, {"In all", Column::StretchedNumber}}, counts);
  counts_->setHidden(counts.isEmpty());
  terms_->present(phrases::countTerms(variant.totals()));
  notes_->present(variant.notes.join('\n'));
}

void VariantDetails::presentSustained(const VariantResult& variant) {
  sustainedTime_->present(phrases::sustainedTime(variant));
  sustained_->setVisible(variant.sustained.has_value());
  if (!variant.sustained) return;
  QList<Row> rows;
  for (const auto& [label, value] : phrases::sustainedFigures(*variant.sustained))
    rows.append({{label}, {value}});
  sustained_->setContents({{"Back to back"}, {"Reading", Column::StretchedNumber}}, rows);
}

}  // namespace kernelpad::ui
