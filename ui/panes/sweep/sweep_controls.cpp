#include "ui/panes/sweep/sweep_controls.h"

#include "core/source/sweep_sizes.h"

namespace kernelpad::ui {
namespace {

constexpr std::pair<const char*, SearchBudget> kSearchBudgets[] = {
    {"A tenth", {}},
    {"100 tries", {.tries = 100}},
    {"300 tries", {.tries = 300}},
    {"1,000 tries", {.tries = 1000}},
    {"10 seconds", {.seconds = 10}},
    {"1 minute", {.seconds = 60}},
    {"10 minutes", {.seconds = 600}}};

}  // namespace

SweepControls::SweepControls(QLayout& bar, QAction* sweep, QAction* search) {
  addButton(bar, sweep);
  searchButton_ = addButton(bar, search);
  budgets_ = addChooser(bar, "Budget", "How much a search may try. Tries count for each size.");
  for (const auto& [text, budget] : kSearchBudgets) budgets_->addItem(text);
  variants_ = addChooser(bar, "Swept variant", "Which variants to sweep");
  over_->setPlaceholderText("Also over, as in n=1024,2048; m=1,2");
  sizesButton_->setToolTip("Which of these set the problem's size. Each size gets its own best.");
  addWidgets(bar, {over_, sizesButton_});
  connect(sizesButton_, &QToolButton::clicked, this, [this] {
    sizesMenu_->clear();
    for (const SweepAxis& axis : std::as_const(space_.axes)) {
      QAction* action = sizesMenu_->addAction(axis.name);
      action->setCheckable(true);
      action->setChecked(axis.isSize);
      connect(action, &QAction::toggled, this, [this, name = axis.name](bool isSize) {
        chosenSizes_[name] = isSize;
        showSpace();
      });
    }
    sizesMenu_->popup(sizesButton_->mapToGlobal(sizesButton_->rect().bottomLeft()));
  });
  connect(over_, &QLineEdit::returnPressed, sweep, &QAction::trigger);
  connect(over_, &QLineEdit::textChanged, this, &SweepControls::showSpace);
}

void SweepControls::follow(const QString& name, const QByteArray& text) {
  QList<Diagnostic> ignored;
  experiment_ = parseExperiment(file_.emplace(name, text), ignored);
  const QString chosen = variants_->currentData().toString();
  variants_->clear();
  variants_->addItem("All variants", QString());
  for (const Variant& variant : std::as_const(experiment_.variants))
    variants_->addItem(variant.name.text, QString(variant.name.text));
  variants_->setCurrentIndex(std::max(0, variants_->findData(chosen)));
  variants_->setVisible(variants_->count() > 2);
  showSpace();
}

void SweepControls::reset() {
  chosenSizes_.clear();
  over_->clear();
}

QStringList SweepControls::overs() const {
  QStringList parts = over_->text().split(';');
  parts.removeIf([](const QString& part) { return part.trimmed().isEmpty(); });
  return parts;
}

void SweepControls::showSpace() {
  space_ = sweepSpaceOf(experiment_, overs(), {}).value_or(SweepSpace());
  if (file_) std::ignore = markSizes(space_, {}, experiment_, *file_);
  QStringList sizes;
  for (SweepAxis& axis : space_.axes) {
    axis.isSize = chosenSizes_.value(axis.name, axis.isSize);
    if (axis.isSize) sizes.append(axis.name);
  }
  sizesButton_->setText(sizes.isEmpty() ? "One size…"
                                        : "A best for each " + sizes.join(", ") + "…");
  sizesButton_->setVisible(space_.size() > 1);
  searchButton_->setVisible(combinationsToSearch() > 0);
  budgets_->setVisible(combinationsToSearch() > 0);
}

qsizetype SweepControls::combinationsToSearch() const {
  // A tenth of fewer would be little more than the search's random start.
  constexpr qsizetype kFewestToSearch = 500;
  qsizetype forEachSize = 1;
  for (const SweepAxis& axis : space_.axes) forEachSize *= axis.isSize ? 1 : axis.values.size();
  return forEachSize >= kFewestToSearch ? space_.size() : 0;
}

void SweepControls::fillIn(SweepRequest& request, bool search) const {
  request.over = overs();
  if (variants_->currentIndex() > 0) request.variants.append(variants_->currentData().toString());
  request.sizes = QStringList{"none"};
  for (const SweepAxis& axis : space_.axes) {
    if (axis.isSize) request.sizes.append(axis.name);
  }
  if (search) request.search = kSearchBudgets[budgets_->currentIndex()].second;
}

}  // namespace kernelpad::ui
