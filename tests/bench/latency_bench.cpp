// Measures how long a user waits, with the real workers and window, and prints one JSON object of
// milliseconds. With no GPU it measures typing only. compare.py runs it beside the peers.
// `latency_bench steps FILE...` measures the debugger on each variant of those files instead.

#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include "core/model/statistics.h"
#include "tests/bench/stopwatch.h"
#include "tests/ui/window_driver.h"
#include "ui/state/debugger.h"
#include "ui/state/shown_result.h"

namespace kernelpad::test {
namespace {

constexpr int kRepeats = 21;

QJsonObject summary(const QList<double>& milliseconds) {
  return {{"median", distributionOf(milliseconds).median},
          {"worst", std::ranges::max(milliseconds)}};
}

/// Vector add with a body that no compile has seen.
QString editedAdd(int edit, int log2Size = 24) {
  return exampleText("vector_add.cu")
      .replace("if (i < n)", QString("if (i < n && i != -%1)").arg(edit + 1))
      .replace("1 << 24", QString("1 << %1").arg(log2Size));
}

struct Waits {
  double checked = 0;
  double firstFigure = 0;
  double finished = 0;
  bool settled = false;
};

/// Each time is on `clock`.
Waits runCorrectly(Lab& lab, const Program& program, const Stopwatch& clock) {
  Waits waits;
  const RunResult result = awaitRun(lab.devices, lab.device, {program}, [&](const RunResult& step) {
    if (step.variants.isEmpty()) return;
    const std::optional<Timing>& timing = step.variants.first().timing;
    if (waits.checked == 0) waits.checked = clock.milliseconds();
    if (waits.firstFigure == 0 && timing) waits.firstFigure = clock.milliseconds();
    if (waits.finished == 0 && timing && timing->finished) waits.finished = clock.milliseconds();
  });
  if (!result.ok()) qFatal("Vector add failed.");
  waits.settled = result.variants.first().timing->settled;
  return waits;
}

void measureEdits(Lab& lab, QJsonObject& figures) {
  lab.run(editedAdd(kRepeats));
  QList<double> compiled;
  QList<double> checked;
  for (int edit = 0; edit < kRepeats; ++edit) {
    const QString text = editedAdd(edit);
    const Stopwatch clock;
    const Program program = *lab.compile(text).program;
    compiled.append(clock.milliseconds());
    checked.append(runCorrectly(lab, program, clock).checked);
  }
  figures["edit_to_compiled"] = summary(compiled);
  figures["edit_to_checked"] = summary(checked);
}

void measureSettling(Lab& lab, QJsonObject& figures) {
  for (const int log2Size : {10, 20, 26, 28}) {
    const Program program = *lab.compile(editedAdd(0, log2Size)).program;
    QList<double> first;
    QList<double> finished;
    int settled = 0;
    for (int repeat = 0; repeat < 11; ++repeat) {
      const Waits waits = runCorrectly(lab, program, {});
      first.append(waits.firstFigure);
      finished.append(waits.finished);
      settled += waits.settled ? 1 : 0;
    }
    QJsonObject figure = summary(finished);
    figure["first_figure"] = distributionOf(first).median;
    figure["share_settled"] = settled / static_cast<double>(finished.size());
    figures[QString("compiled_to_settled_2^%1").arg(log2Size)] = figure;
  }
}

void measureRecovery(Lab& lab, QJsonObject& figures) {
  const Program bad =
      *lab.compile("//> launch k<<<1, 1>>>(nullptr)\n__global__ void k(int* x) { *x = 1; }")
           .program;
  const Program good = *lab.compile(editedAdd(0)).program;
  QList<double> checked;
  QList<double> timed;
  for (int repeat = 0; repeat < 7; ++repeat) {
    // The user has been editing for a moment, as before any real fault.
    lab.devices.open(lab.device);
    QTest::qWait(1500);
    if (awaitRun(lab.devices, lab.device, {bad}).ok()) qFatal("The kernel did not fault.");
    const Waits waits = runCorrectly(lab, good, {});
    checked.append(waits.checked);
    timed.append(waits.firstFigure);
  }
  figures["fault_to_checked"] = summary(checked);
  figures["fault_to_first_time"] = summary(timed);
}

/// Types one digit after `place` again and again, each time waiting until `done`.
QJsonObject measureTyping(WindowDriver& driver, const QString& place,
                          const std::function<bool()>& done) {
  QList<double> waits;
  driver.select(place);
  driver.type(place + " + 0 * 1");
  driver.waitUntilIdle();
  for (int key = 0; key < kRepeats; ++key) {
    driver.press(Qt::Key_Left, Qt::ShiftModifier);
    const Stopwatch clock;
    driver.type(QString::number(2 + key % 8));
    WindowDriver::waitFor(done);
    waits.append(clock.milliseconds());
    if (!driver.document().compilation()->ok()) qFatal("The edit did not compile.");
    driver.waitUntilIdle();
  }
  return summary(waits);
}

void measureWindow(QJsonObject& figures) {
  WindowDriver driver;
  QTest::qWait(500);
  StallMeter stalls;

  const auto diagnosed = [&] { return driver.document().compilationIsCurrent(); };
  figures["key_to_diagnostics_in_body"] = measureTyping(driver, "threadIdx.x", diagnosed);
  figures["key_to_diagnostics_in_directive"] = measureTyping(driver, "expect c = a[i]", diagnosed);
  driver.press(Qt::Key_L, Qt::ControlModifier);
  figures["key_to_checked_in_live_mode"] =
      measureTyping(driver, "blockDim.x", [&] { return driver.document().resultIsCurrent(); });
  figures["longest_ui_stall"] = stalls.longestMilliseconds();
}

/// From the key to the painted window, in the Debug layout. The last steps of the last warp of the
/// last block are the slowest, since each step runs its block from the start.
QJsonObject measureSteps(WindowDriver& driver) {
  auto& debugger = driver.state<ui::Debugger>();
  const auto waitForView = [&](const std::function<void()>& act) {
    const Stopwatch clock;
    act();
    if (!WindowDriver::waitFor([&] { return !debugger.busy(); })) qFatal("The debugger hangs.");
    QCoreApplication::processEvents();
    return clock.milliseconds();
  };
  QJsonObject figures{{"to_first_step", waitForView([] {})}};
  if (debugger.view() == nullptr) return {{"refused", debugger.obstacle().first}};
  if (!debugger.whyNoVariables().isEmpty()) return {{"refused", debugger.whyNoVariables()}};
  figures["to_last_block"] =
      waitForView([&] { debugger.goTo({INT_MAX, INT_MAX, INT_MAX, INT_MAX}); });
  for (const auto& [name, key] : {std::pair{"back", Qt::Key_F9}, {"forward", Qt::Key_F10}}) {
    QList<double> waits;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      const DebugPlace before = debugger.view()->place;
      const double wait = waitForView([&, pressed = key] { driver.press(pressed); });
      if (debugger.view()->place != before) waits.append(wait);
    }
    if (!waits.isEmpty()) figures[name] = summary(waits);
  }
  return figures;
}

void measureDebugger(const QString& path, QJsonObject& figures) {
  WindowDriver driver({path});
  driver.choose("Device", "Simulator");
  if (!driver.runAndWait() || !driver.document().result()) return;
  driver.choose("Layout", "Debug");
  for (const VariantResult& variant : QList(driver.document().result()->variants)) {
    driver.state<ui::ShownResult>().choose(variant.name);
    figures[QFileInfo(path).fileName() + ':' + variant.name] = measureSteps(driver);
  }
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  using namespace kernelpad::test;
  const TestApplication application(argc, argv);
  QJsonObject figures;
  if (const QStringList words = QCoreApplication::arguments(); words.value(1) == "steps") {
    for (const QString& path : words.mid(2))
      measureDebugger(QFileInfo(path).absoluteFilePath(), figures);
    std::fputs(QJsonDocument(figures).toJson().constData(), stdout);
    return 0;
  }
  if (Lab lab("0"); lab.available()) {
    figures["device"] = lab.device.name;
    measureEdits(lab, figures);
    measureSettling(lab, figures);
    measureRecovery(lab, figures);
  }
  measureWindow(figures);
  std::fputs(QJsonDocument(figures).toJson().constData(), stdout);
  return 0;
}
