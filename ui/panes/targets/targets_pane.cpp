#include "core/base/units.h"
#include "core/hardware/toolchain.h"
#include "core/report/architecture_text.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/state/current_compile.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {
namespace {

Row figuresOf(const LaunchOccupancy& entry) {
  const Cell dash = absentCell(entry.whyUnknown);
  Row row(2, dash);
  if (const std::optional<KernelResources>& used = entry.kernel.resources) {
    row = {{units::count(used->registers)},
           {units::bytes(used->spillStoreBytes),
            used->spillStoreBytes > 0 ? Colour::Warning : Colour::Muted}};
  }
  if (!entry.occupancy) return row + Row{dash, dash, {entry.whyUnknown, Colour::Muted}};
  return row + Row{{units::count(entry.occupancy->blocksPerSm)},
                   {phrases::share(*entry.occupancy)},
                   {phrases::limits(*entry.occupancy), Colour::Muted}};
}

/// The launch at the caret on every target. It compiles only while it is shown, and in a worker of
/// its own, so that typing never waits for it.
class TargetsPane : public PlaceholderStack {
 public:
  explicit TargetsPane(Context& context)
      : compile_(context.get<CurrentCompile>()), hardware_(context.get<Hardware>()) {
    setPlaceholder(
        "A kernel's registers, spills and occupancy on every target appear here once it compiles.");
    addWidget(table_);
    connectAll(&compile_,
               {&CurrentCompile::outdated, &CurrentCompile::compiled, &CurrentCompile::caretMoved},
               this, &TargetsPane::refresh);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

  void hideEvent(QHideEvent* /*event*/) override {
    compiler_.stop();
    compiling_ = false;
  }

 private:
  void compileNext() {
    const QStringList targets = plainTargets(hardware_.targets());
    const auto next = std::ranges::find_if(
        targets, [this](const QString& target) { return !compiled_.contains(target); });
    compiling_ = next != targets.end();
    if (!compiling_) return;
    request_.target = *next;
    compiler_.compile(request_, [this](const Compilation& compilation) {
      compiled_.insert(request_.target, compilation);
      compiling_ = false;
      refresh();
    });
  }

  void refresh() {
    const Document* document = &compile_.document();
    if (!isVisible()) return;
    const LaunchOccupancy* launch = document->launchAtCaret();
    if (generation_ != compile_.generation() && document->launchesAreCurrent()) {
      generation_ = compile_.generation();
      request_ = compile_.request(CompileGoal::Kernels);
      compiled_.clear();
      compiling_ = false;
    }
    const bool shown = launch != nullptr && document->name() == request_.name;
    setEmpty(!shown);
    if (!shown) return;
    if (!compiling_) compileNext();

    QList<Row> rows;
    for (const QString& target : plainTargets(hardware_.targets())) {
      const LaunchOccupancy entry = onTarget(*launch, compiled_.value(target), target);
      Row& row = rows.emplace_back(Row{{target}, {entry.architecture.name, Colour::Muted}});
      row += compiled_.contains(target) ? figuresOf(entry)
                                        : Row(4) + Row{{"Compiling…", Colour::Muted}};
      if (document->launchesAreCurrent()) continue;
      for (Cell& cell : row) cell.colour = Colour::Muted;
    }
    table_->setContents({{"Target for " + fontMetrics().elidedText(launch->kernel.name,
                                                                   Qt::ElideRight, 16 * kGrid)},
                         {"Architecture"},
                         {"Registers", Column::Number},
                         {"Spills", Column::Number},
                         {"Blocks per SM", Column::Number},
                         {"Occupancy", Column::Number},
                         {"Limited by", Column::Stretch}},
                        rows);
  }

  const CurrentCompile& compile_;
  const Hardware& hardware_;
  Table* table_ = new Table("Targets", Table::Height::Scrolls);
  CompileClient compiler_;
  /// What `compiled_` is of.
  CompileRequest request_;
  int generation_ = -1;
  QHash<QString, Compilation> compiled_;
  bool compiling_ = false;
};

const Registration<TargetsPane> kTargetsPane(PaneInfo{
    .title = "&Targets", .order = 110, .tall = true});

}  // namespace
}  // namespace kernelpad::ui
