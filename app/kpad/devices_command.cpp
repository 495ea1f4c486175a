#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/hardware/device_choice.h"
#include "core/hardware/sim_info.h"
#include "core/jobs/await.h"
#include "core/report/hardware_json.h"

namespace kernelpad::cli {
namespace {

void printRow(const QString& label, const QString& value, const QString& meaning = {}) {
  printLine("  " + label.leftJustified(38) +
            (meaning.isEmpty() ? value : value.leftJustified(16) + "  " + meaning));
}

void printCard(const Card& card) {
  printLine(toned(card.title(), Tone::Strong));
  for (const auto& [label, value] : card.summary()) printRow(label, value);
  if (const std::optional<Ceilings> measured = card.measured()) {
    printLine("\n " + toned("Measured at " + measured->measuredAt, Tone::Strong));
    for (const CeilingFigure& figure : ceilingFigures()) {
      if (*measured.*figure.member) {
        printRow(figure.label, phrases::ceiling(*measured, figure), figure.method);
      } else {
        printRow(figure.label, "-", card.whyUnmeasured(figure, *measured));
      }
    }
  }
  QString group;
  for (const Property& property : card.properties()) {
    if (std::exchange(group, property.group) != property.group)
      printLine("\n " + toned(group, Tone::Strong));
    printRow(property.label, property.text, property.meaning);
  }
}

Result<void> measure(const QList<Card>& cards, const DriverSurvey& survey) {
  if (std::ranges::none_of(cards, &Card::isGpu)) {
    return tl::unexpected(survey.problem.value_or(
        Problem{Problem::Cause::Usage, "The simulator has no speed to measure."}));
  }
  for (const Card& card : cards) {
    if (!card.isGpu()) continue;
    showProgress("Measuring " + card.name());
    CeilingsJob client;
    const Result<Ceilings> measured = awaitCeilings(client, *card.cuda);
    showProgress({});
    KERNELPAD_TRY(measured);
  }
  return {};
}

}  // namespace

Result<int> devicesCommand(const DevicesOptions& options, const CommonOptions& common) {
  DeviceClient client;
  MonitorClient monitor;
  monitor.moveTo(common.machine());
  const DriverSurvey survey = awaitSurvey(client, common.machine());
  const Result<DeviceInfo> simulator = chooseDevice(survey, simulatorInfo().id);
  KERNELPAD_TRY(simulator);
  QList<Card> cards =
      cardsOf(survey.gpus + QList{*simulator}, awaitSurvey(monitor), common.machine());
  if (!options.device.isEmpty()) {
    const Result<DeviceInfo> chosen = chooseDevice(survey, options.device);
    KERNELPAD_TRY(chosen);
    cards.removeIf([&](const Card& card) { return !card.cuda || card.cuda->id != chosen->id; });
  }
  if (options.measure) KERNELPAD_TRY(measure(cards, survey));
  if (common.asJson) {
    printJson(json::devices(cards, survey.problem));
    return 0;
  }
  if (survey.problem) printLine(phrases::problem(*survey.problem) + '\n');
  for (const Card& card : std::as_const(cards)) {
    if (&card != cards.constData()) printLine();
    printCard(card);
  }
  return 0;
}

}  // namespace kernelpad::cli
