#include <QHeaderView>
#include <QListWidget>
#include <QTabWidget>

#include "core/report/architecture_text.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/pages/architectures/occupancy_calculator.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {
namespace {

/// The compute capabilities side by side, and the occupancy calculator.
class ArchitecturesPage : public QTabWidget {
 public:
  explicit ArchitecturesPage(Context& context) : hardware_(context.get<Hardware>()) {
    setDocumentMode(true);
    tabBar()->setAccessibleName("Views of the architectures");
    list_->setFrameShape(QFrame::NoFrame);
    list_->setFixedWidth(27 * kGrid);
    table_->setWordWrap(true);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->horizontalHeader()->setFont(textFont(TextSize::Body, true));
    table_->horizontalHeader()->setMinimumSectionSize(17 * kGrid);
    body_->addWidget(table_);
    body_->setPlaceholder("Tick the compute capabilities to compare.");
    QWidget* comparison = surface();
    QHBoxLayout* layout = addRow(*comparison, {kGrid, 0, kGrid, 0}, kGrid);
    addWidgets(*layout, {list_, separator(Qt::Vertical)});
    layout->addWidget(body_, 1);
    addTab(comparison, "Compare");
    addTab(calculator_, "Occupancy calculator");

    connect(list_, &QListWidget::itemChanged, this, [this] {
      chosen_.emplace();
      for (int row = 0; row < list_->count(); ++row) {
        if (list_->item(row)->checkState() == Qt::Checked) chosen_->insert(rows_[row].capability);
      }
      compare();
    });
    connect(&hardware_, &Hardware::devicesChanged, this, &ArchitecturesPage::listArchitectures);
    listArchitectures();
  }

 private:
  void listArchitectures() {
    QList<DeviceInfo> gpus = hardware_.devices();
    gpus.removeIf(std::mem_fn(&DeviceInfo::simulated));
    rows_ = architecturesWith(gpus);
    list_->clear();
    for (const Architecture& row : std::as_const(rows_)) {
      const bool here = !row.answeredBy.isEmpty();
      auto* item = new QListWidgetItem(phrases::architectureTitle(row) + (here ? " (yours)" : ""));
      const bool usual = here || QList{75, 86, 90, 120}.contains(row.capability);
      const bool shown = chosen_ ? chosen_->contains(row.capability) : usual;
      item->setCheckState(shown ? Qt::Checked : Qt::Unchecked);
      list_->addItem(item);
    }
    calculator_->setArchitectures(rows_);
    compare();
  }

  void compare() {
    QList<Column> columns{{"≠ marks a difference"}};
    QList<Row> rows;
    for (const phrases::Figure& figure : phrases::architecture({}))
      rows.append(Row{{figure.label, Colour::Muted}});
    for (int at = 0; at < list_->count(); ++at) {
      if (list_->item(at)->checkState() != Qt::Checked) continue;
      columns.append({capabilityText(rows_[at].capability), Column::StretchedNumber});
      auto row = rows.begin();
      for (const phrases::Figure& figure : phrases::architecture(rows_[at]))
        (row++)->append({figure.value, figure.value == "unknown" ? Colour::Muted : Colour::Text});
    }
    for (Row& row : rows) {
      const auto cells = std::span(row).subspan(1);
      if (std::ranges::any_of(cells, &QString::isEmpty, &Cell::text)) continue;
      for (Cell& cell : cells) {
        if (cell.text == cells.front().text) continue;
        if (cell.colour == Colour::Text) cell.colour = Colour::Accent;
        if (row.first().colour == Colour::Muted) row.first() = {row.first().text + "  ≠"};
      }
    }
    rows.removeIf([](const Row& row) {
      return std::ranges::all_of(row.mid(1), &QString::isEmpty, &Cell::text);
    });
    body_->setEmpty(columns.size() == 1);
    table_->setContents(columns, rows);
  }

  const Hardware& hardware_;
  QList<Architecture> rows_;
  QListWidget* list_ = named("Compute capabilities", new QListWidget);
  PlaceholderStack* body_ = new PlaceholderStack;
  Table* table_ = new Table("Comparison", Table::Height::Scrolls);
  OccupancyCalculator* calculator_ = new OccupancyCalculator;
  /// Absent until the user has ticked one.
  std::optional<QSet<int>> chosen_;
};

const Registration<ArchitecturesPage> kArchitecturesPage(PageInfo{"&Architectures", 30, "Ctrl+4",
                                                                  "architectures"});

}  // namespace
}  // namespace kernelpad::ui
