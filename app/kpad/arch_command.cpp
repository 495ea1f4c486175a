#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/report/architecture_text.h"
#include "core/report/hardware_json.h"

namespace kernelpad::cli {
namespace {

void printOverview(const QList<Architecture>& rows) {
  const QList<std::pair<QString, QString>> columns = {
      {"Architecture", "Architecture"},     {"CUDA toolkits", "Toolkits"},
      {"FP32 lanes per SM", "FP32"},        {"FP64 lanes per SM", "FP64"},
      {"Resident blocks per SM", "Blocks"}, {"Resident warps per SM", "Warps"},
      {"Registers per SM", "Registers"},    {"Shared memory per SM", "Shared"}};
  QList<QStringList> table{{"CC"}};
  for (const auto& [label, heading] : columns) table.first().append(heading);
  for (const Architecture& row : rows) {
    const QList<phrases::Figure> figures = phrases::architecture(row);
    QStringList& cells = table.emplace_back(QStringList{capabilityText(row.capability)});
    for (const auto& [label, heading] : columns)
      cells.append(std::ranges::find(figures, label, &phrases::Figure::label)->value);
  }
  printTable(table, 3);
  printLine(
      "\nFigures are for one SM. Name capabilities to see them whole, as in: kpad arch 8.6 9.0");
}

void printComparison(const QList<Architecture>& rows) {
  constexpr qsizetype kWidestCell = 28;
  QList<QList<phrases::Figure>> columns;
  QList<QStringList> table{{"", ""}};
  for (const Architecture& row : rows) {
    columns.append(phrases::architecture(row));
    table.first().append(capabilityText(row.capability));
  }
  QStringList below;
  for (qsizetype at = 0; at < columns.first().size(); ++at) {
    const QString label = columns.first()[at].label;
    QStringList values;
    for (const auto& column : std::as_const(columns)) values.append(column[at].value);
    const bool fits = std::ranges::all_of(values, [](const QString& value) {
      return !value.isEmpty() && value.size() <= kWidestCell;
    });
    if (fits)
      table.append(QStringList{values.count(values.first()) < values.size() ? "*" : "", label} +
                   values);
    for (qsizetype row = 0; !fits && row < rows.size(); ++row) {
      if (!values[row].isEmpty())
        below.append(
            QString("%1, %2: %3").arg(label, capabilityText(rows[row].capability), values[row]));
    }
  }
  printTable(table, 2);
  if (rows.size() > 1) printLine("* differs");
  if (!below.isEmpty()) printLine('\n' + below.join('\n'));
}

}  // namespace

Result<int> archCommand(const QStringList& capabilities, const CommonOptions& common) {
  DeviceClient devices;
  const Result<DriverSurvey> survey = surveyDevices(devices, common.machine());
  KERNELPAD_TRY(survey);
  const QList<Architecture> all = architecturesWith(survey->gpus);
  QList<Architecture> chosen;
  for (const QString& name : capabilities) {
    const Result<Target> target = parseTarget(name);
    KERNELPAD_TRY(target);
    const auto row = std::ranges::find(all, target->capability, &Architecture::capability);
    chosen.append(row != all.end() ? *row : architectureFor(target->capability));
  }
  if (common.asJson) {
    printJson(json::architectures(chosen.isEmpty() ? all : chosen));
  } else if (chosen.isEmpty()) {
    printOverview(all);
  } else {
    printComparison(chosen);
  }
  return 0;
}

}  // namespace kernelpad::cli
