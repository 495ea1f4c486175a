#include "ui/views/metrics_table.h"

#include "core/report/metric_rows.h"

namespace kernelpad::ui {
namespace {

Row cellsOf(const MetricRow& metric) {
  Row row{{.text = metric.name, .toolTip = metric.name + '\n' + metric.meaning}};
  for (const QString& value : metric.values)
    row.append(value.isEmpty() ? absentCell("This was not measured") : Cell{value});
  if (metric.values.size() > 1)
    row.append({.text = metric.change,
                .colour = metric.notable ? Colour::Text : Colour::Muted,
                .strong = metric.notable});
  return row;
}

}  // namespace

MetricsTable::MetricsTable(const QString& accessibleName, Height height)
    : Table(accessibleName, height) {}

void MetricsTable::present(const Side& own, const std::optional<Side>& other, Rows wanted) {
  QList<Column> columns{{"Figure", Column::Stretch}, {own.heading, Column::Number}};
  QList<Profile> profiles{own.profile};
  if (other) {
    columns << Column{.heading = other->heading, .kind = Column::Number, .hiddenBelow = 52 * kGrid}
            << Column{"Change", Column::Number};
    profiles << other->profile;
  }
  QList<Row> rows;
  QString group;
  explanations_.clear();
  for (const MetricRow& metric : metricRows(profiles)) {
    if (other && wanted == Rows::Changed && !metric.notable) continue;
    if (std::exchange(group, metric.group) != metric.group) {
      rows.append(Row(columns.size()));
      rows.last().first() = {.text = group, .colour = Colour::Muted, .strong = true};
      explanations_.append(QString());
    }
    rows.append(cellsOf(metric));
    explanations_.append(metric.name + ". " + metric.meaning);
  }
  setContents(columns, rows);
}

}  // namespace kernelpad::ui
