#include <QHeaderView>

#include "core/source/file_outline.h"
#include "ui/kit/delay.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {
namespace {

Row outlineRow(const OutlineEntry& entry, qint64 place) {
  using enum OutlineEntry::Kind;
  static const QMap<OutlineEntry::Kind, QString> kinds{{Variant, "variant"},
                                                       {Kernel, "kernel"},
                                                       {DeviceFunction, "function"},
                                                       {HostFunction, "host"},
                                                       {Type, "type"}};
  return {{.text = QString::number(entry.line), .colour = Colour::Muted, .key = place},
          {kinds[entry.kind], Colour::Muted},
          {.text = entry.name + entry.parameters,
           .colour = entry.kind == HostFunction ? Colour::Muted : Colour::Text,
           .strong = entry.kind == Kernel,
           .code = true}};
}

/// The file's kernels, functions, types and variants, with the one at the caret marked.
class OutlinePane : public PlaceholderStack {
 public:
  explicit OutlinePane(Context& context) : documents_(context.get<Documents>()) {
    setPlaceholder("The file's kernels, functions, types and variants are listed here.");
    addWidget(table_);
    table_->horizontalHeader()->hide();
    connect(&documents_, &Documents::edited, &pause_, qOverload<>(&QTimer::start));
    connect(&documents_, &Documents::currentChanged, this, &OutlinePane::refresh);
    connect(&documents_, &Documents::caretMoved, this, &OutlinePane::markCaret);
    connect(table_, &Table::rowChosen, this, [this](int row) {
      documents_.reveal(documents_.current().name(), {entries_[row].line, entries_[row].column});
    });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

 private:
  void refresh() {
    if (!isVisible()) return;
    entries_ = outlineOf({documents_.current().name(), documents_.current().utf8()});
    QList<Row> rows;
    for (const OutlineEntry& entry : std::as_const(entries_))
      rows.append(outlineRow(entry, rows.size()));
    table_->setContents({{"Line", Column::Number}, {"Kind"}, {"Name", Column::Stretch}}, rows);
    setEmpty(rows.isEmpty());
    markCaret();
  }

  void markCaret() {
    if (!isVisible()) return;
    const auto next = std::ranges::upper_bound(entries_, documents_.current().caret().line, {},
                                               &OutlineEntry::line);
    table_->keepCurrent(next - entries_.begin() - 1);
  }

  Documents& documents_;
  Table* table_ = new Table("Outline", Table::Height::Scrolls);
  QList<OutlineEntry> entries_;
  Delay pause_{300, [this] { refresh(); }};
};

const Registration<OutlinePane> kOutlinePane(PaneInfo{.title = "Co&de Outline",
                                                      .order = 120,
                                                      .key = "Ctrl+Shift+O",
                                                      .area = Qt::RightDockWidgetArea});

}  // namespace
}  // namespace kernelpad::ui
