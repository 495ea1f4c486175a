#include <QCheckBox>

#include "ui/kit/registry.h"
#include "ui/panes/diagnosis/diagnosis_pane.h"
#include "ui/state/history_keeper.h"
#include "ui/views/metrics_table.h"

namespace kernelpad::ui {
namespace {

/// What the shown variant's figures can stand beside.
struct Counterpart {
  /// Tells a variant from a run of the same name.
  QString key;
  MetricsTable::Side side;
  /// What it is, in a sentence.
  QString description;
};

/// The simulator's counts are never put beside a GPU's.
bool hasFiguresLike(const VariantResult& variant, const Diagnosis& own) {
  return variant.diagnosis && variant.diagnosis->finished &&
         variant.diagnosis->metrics.simulated == own.metrics.simulated;
}

/// As with times, it is the variant of the same name, or else the fastest.
std::optional<Counterpart> counterpartIn(const RunRecord& run, const QString& title,
                                         const QString& subject, const VariantResult& variant,
                                         const Diagnosis& own) {
  const QStringList names = QStringList{variant.name} + PinnedRun::of(run).variants;
  const bool namesake = std::ranges::count(run.variants, variant.name, &VariantResult::name) > 0;
  const auto found =
      std::ranges::find(run.variants, names.value(namesake ? 0 : 1), &VariantResult::name);
  if (found == run.variants.end() || !hasFiguresLike(*found, own)) return std::nullopt;
  QString description = "Beside " + (namesake ? subject : found->name + " of " + subject);
  if (!own.metrics.simulated) description += ", on " + run.source.device.name;
  return Counterpart{
      title, {title, found->diagnosis.value_or(Diagnosis()).metrics}, description + '.'};
}

/// Every figure of the shown variant, beside those of an earlier run or another variant.
class FiguresPane : public DiagnosisPane {
 public:
  explicit FiguresPane(Context& context)
      : DiagnosisPane(context, "Figures",
                      "After a run, this lists every figure beside the last run's, to show what an "
                      "edit has changed.") {
    others_ = addOwnChooser("Figures to compare with", "Whose figures stand beside these");
    changed_->setToolTip("Leave out what has changed by less than 10 %, or 5 points");
    changed_->setFocusPolicy(Qt::TabFocus);
    auto* body = new QWidget;
    QVBoxLayout* column = addColumn(*body, {kGrid + kGrid / 2, 0, 0, 0});
    auto* foot = new QHBoxLayout;
    foot->setContentsMargins(kGrid / 2, kGrid / 2, kGrid, kGrid / 2);
    foot->addWidget(caption_, 1, Qt::AlignVCenter);
    foot->addWidget(changed_);
    column->addWidget(table_, 1);
    column->addLayout(foot);
    setBody(body);

    connect(others_, &QComboBox::activated, this, [this] {
      chosen_ = others_->currentData().toString();
      table_->setCurrentIndex({});
      refresh();
    });
    connect(changed_, &QCheckBox::toggled, this, &FiguresPane::refresh);
    connect(&history_, &HistoryKeeper::listed, this, &FiguresPane::refresh);
    connect(table_, &Table::currentRowChanged, this, &FiguresPane::showCaption);
  }

 protected:
  bool canPresent(const Diagnosis& diagnosis) const override {
    return std::ranges::any_of(diagnosis.metrics.total.fields(), &std::optional<double>::has_value);
  }

  void present(const VariantResult& variant, const Diagnosis& diagnosis) override {
    const QList<Counterpart> all = counterparts(variant, diagnosis);
    const qsizetype chosen = std::ranges::find(all, chosen_, &Counterpart::key) - all.begin();
    const qsizetype index = chosen < all.size() ? chosen : 0;
    listCounterparts(all);
    others_->setCurrentIndex(static_cast<int>(index));
    others_->setHidden(all.isEmpty());
    changed_->setHidden(all.isEmpty());
    table_->present({variant.name == "default" ? "This run" : variant.name, diagnosis.metrics},
                    all.isEmpty() ? std::nullopt : std::optional(all[index].side),
                    changed_->isChecked() ? MetricsTable::Rows::Changed : MetricsTable::Rows::All);
    description_ = all.isEmpty() ? "Edit and run again, and these stand beside the new figures."
                                 : all[index].description;
    description_ += table_->model()->rowCount() == 0 ? " No figure differs by much."
                                                     : " Choose a row for its meaning.";
    showCaption();
  }

 private:
  /// The first is the one to show unless the user chooses.
  QList<Counterpart> counterparts(const VariantResult& variant, const Diagnosis& own) const {
    QList<Counterpart> all;
    const auto addRun = [&](const std::optional<RunRecord>& run, const QString& title,
                            const QString& subject) {
      if (const auto found = run ? counterpartIn(*run, title, subject, variant, own) : std::nullopt)
        all.append(*found);
    };
    const Document& document = current_.document();
    addRun(history_.pinnedRecord(), "Baseline", "the pinned run");
    addRun(document.diagnosedBefore(), "Previous run", "the last different run that has figures");
    const std::optional<RunResult>& result = document.result();
    for (const VariantResult& other : result ? result->variants : QList<VariantResult>()) {
      if (other.name == variant.name || !other.diagnosis || !hasFiguresLike(other, own)) continue;
      all.append({"variant " + other.name,
                  {other.name, other.diagnosis->metrics},
                  "Beside the variant " + other.name + '.'});
    }
    return all;
  }

  /// A list that is open must stay so while figures arrive.
  void listCounterparts(const QList<Counterpart>& all) {
    while (others_->count() > all.size()) others_->removeItem(others_->count() - 1);
    for (int index = 0; index < all.size(); ++index) {
      if (index == others_->count()) others_->addItem(QString());
      others_->setItemText(index, "vs. " + all[index].side.heading);
      others_->setItemData(index, all[index].key);
    }
  }

  void showCaption() {
    const QString explanation = table_->explanation(table_->currentIndex().row());
    caption_->setText(explanation.isEmpty() ? description_ : explanation);
  }

  const HistoryKeeper& history_ = context_.get<HistoryKeeper>();
  QComboBox* others_ = nullptr;
  QCheckBox* changed_ = named("Only changes", new QCheckBox("Only changes"));
  MetricsTable* table_ = new MetricsTable("Every figure", Table::Height::Scrolls);
  PlainLabel* caption_ = named("Meaning of the figure", paragraph(Colour::Muted, TextSize::Small));
  /// The key of the counterpart that the user chose.
  QString chosen_;
  QString description_;
};

const Registration<FiguresPane> kFiguresPane(PaneInfo{
    .title = "Fi&gures", .order = 76, .tall = true});

}  // namespace
}  // namespace kernelpad::ui
