// window_pictures FOLDER [--simulated] [NAME...] takes the manual's screenshots, or only the named
// ones, as FOLDER/NAME.png. Those that show a GPU's figures are left out if there is no GPU, unless
// --simulated lets the simulator stand in.

#include <QDeadlineTimer>
#include <QLineEdit>
#include <QListWidget>
#include <QPainter>
#include <QTest>

#include "tests/ui/tutorial.h"
#include "ui/editor/assistant.h"
#include "ui/state/current_diagnosis.h"
#include "ui/state/current_program.h"
#include "ui/state/hardware.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::test {
namespace {

using namespace std::chrono_literals;

/// Saves the window as it is. A later call replaces the picture.
using Save = std::function<void()>;

/// Time on a GPU is often rationed, so a picture is rather taken early than not at all.
void waitAtMost(std::chrono::seconds limit, const std::function<bool()>& done) {
  const QDeadlineTimer deadline(limit);
  WindowDriver::waitFor([&] { return done() || deadline.hasExpired(); });
  if (!done()) qWarning("A step was not over after %d s.", static_cast<int>(limit.count()));
}

/// The result says how near the limit it is once the card has been measured.
void waitForCeilings(WindowDriver& driver) {
  waitAtMost(8s, [&] { return !driver.state<DeviceLease>().ceilings().measuring(); });
}

void scrollTo(WindowDriver& driver, const QString& text) {
  const auto line = static_cast<int>(driver.document().text().section(text, 0, 0).count('\n'));
  driver.document().moveCaretTo({line + 1});
  driver.editor().setFirstVisibleLine(line);
}

void simulate(WindowDriver& driver, const QString& text) {
  driver.press(Qt::Key_N, Qt::ControlModifier);
  driver.choose("Device", "Simulator");
  driver.document().setText(text);
  driver.runAndWait();
}

void presentTiledTranspose(WindowDriver& driver) {
  driver.chooseLesson("Transpose");
  driver.press(Qt::Key_Return);
  driver.choose("Device", "Simulator");
  driver.runAndWait();
  driver.showPane("Counts");  // the talk would start with a view that is in sight
  driver.press(Qt::Key_F11);
  WindowDriver::waitFor([&] { return driver.window.size() == driver.window.screen()->size(); });
  driver.window.resize(1280, 720);
  driver.press(Qt::Key_H);
  driver.press(Qt::Key_Right);
}

void takePlayground(WindowDriver& driver, const Save& save) {
  driver.runAndWait();
  save();
  waitForCeilings(driver);
}

void takeDevices(WindowDriver& driver, const Save& /*save*/) {
  waitAtMost(3s, [&] {
    return driver.device().simulated || driver.state<ui::Hardware>().cards().value(0).nvml;
  });
  driver.command("showDevices").trigger();
  driver.named<QLineEdit>("Search the properties").setText("memory");
  if (!driver.state<DeviceLease>().ceilings().of(driver.device()))
    driver.command("measure").trigger();
  waitForCeilings(driver);
}

/// Only one variant and two of its parameters are swept, which takes seconds and not a minute.
void takeTuning(WindowDriver& driver, const Save& save) {
  driver.window.resize(1480, 860);
  driver.state<ui::Documents>().openExample("tuned_product.cu");
  driver.command("layoutTune").trigger();
  for (const char* pane : {"showCauses", "showAssembly"}) {
    driver.command(pane).trigger();
    driver.command("closePane").trigger();
  }
  driver.document().setText(
      driver.document()
          .text()
          .remove(QRegularExpression("(?m)^..> (variant|launch (?!registers)).*\n"))
          .replace(QRegularExpression("(tune B[MN]) = .*"), "\\1 = 32, 64, 128, 256")
          .replace(QRegularExpression("tune BK = .*"), "tune BK = 16")
          .replace(QRegularExpression("(tune T[MN]) = .*"), "\\1 = 8")
          .replace("BN = 32, 64, 128", "BN = 128, 32, 64"));
  scrollTo(driver, "//> let n");
  driver.runAndWait();
  waitForCeilings(driver);
  driver.command("pin").trigger();
  driver.command("sweep").trigger();
  waitAtMost(8s, [&] { return !driver.state<ui::CurrentRun>().deviceBusy(); });
  driver.command("stop").trigger();
  save();
  if (driver.device().simulated) driver.table("Points").selectRow(1);  // it names no best
  driver.command("usePoint").trigger();
  driver.waitUntilIdle();
  scrollTo(driver, "//> let n");
}

void takeCauses(WindowDriver& driver, const Save& /*save*/) {
  auto& diagnosis = driver.state<ui::CurrentDiagnosis>();
  driver.window.resize(1480, 860);
  driver.state<ui::Documents>().setCurrent(*driver.state<ui::Documents>().all().first());
  driver.command("layoutTune").trigger();
  driver.command("resetLayout").trigger();
  driver.showPane("Traffic");
  driver.runAndWait();
  diagnosis.choose("tiled");
  waitAtMost(15s, [&] {
    return diagnosis.state() == ui::CurrentDiagnosis::State::Whole && !diagnosis.collecting();
  });
  waitForCeilings(driver);
  scrollTo(driver, "__global__ void naive");
}

void takeArchitectures(WindowDriver& driver, const Save& /*save*/) {
  driver.command("showArchitectures").trigger();
}

void takeMonitor(WindowDriver& driver, const Save& /*save*/) {
  driver.command("openSampleRecording").trigger();
  WindowDriver::waitFor(
      [&] { return driver.label("Source of the readings").startsWith("Sample"); });
  driver.choose("Time span", "1 minute");
}

void takeLessons(WindowDriver& driver, const Save& /*save*/) {
  driver.window.resize(1366, 768);
  driver.choose("Device", "Simulator");
  driver.chooseLesson("Softmax");
  driver.press(Qt::Key_Return);
  driver.waitUntilIdle();
}

void takeGuess(WindowDriver& driver, const Save& /*save*/) { presentTiledTranspose(driver); }

void takePresentedWarp(WindowDriver& driver, const Save& /*save*/) {
  presentTiledTranspose(driver);
  driver.press(Qt::Key_Space);
  driver.press(Qt::Key_V);
  stepToCaption(driver, "Loads shared tile");
}

void takeTutorialFault(WindowDriver& driver, const Save& /*save*/) {
  simulate(driver, tutorialBlock("cpp", 0).remove("if (i < n) "));
}

void takeTutorialWarp(WindowDriver& driver, const Save& /*save*/) {
  simulate(driver, tutorialBlock("cpp", 1));
  driver.table("Variants").selectRow(1);
  driver.command("showWarps").trigger();
  stepToCaption(driver, "Loads x");
}

void takeDebugger(WindowDriver& driver, const Save& /*save*/) {
  simulate(driver, exampleText("transpose.cu"));
  driver.choose("Layout", "Debug");
  driver.table("Variants").selectRow(1);
  stepToCaption(driver, "Loads shared tile");
}

constexpr const char* kTileSum = R"(#include <cooperative_groups.h>
namespace cg = cooperative_groups;

//> buffer float x[4096] = 1
//> buffer float total[1] = 0
//> variant tiles
//> launch sum<<<16, 256>>>(x, total)
//> expect total = 4096

template <class Tile>
__device__ float reduce(Tile tile, float v) {
  for (int d = 16; d > 0; d /= 2)
    v += tile.shfl_down(v, d);
  return v;
}

__global__ void sum(const float* x, float* total) {
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<32>(block);
  float part = reduce(tile, x[cg::this_grid().thread_rank()]);
  if (tile.thread_rank() == 0)
    atomicAdd(total, part);
}
)";

void takeEditor(WindowDriver& driver, const Save& /*save*/) {
  static const Folder folder;
  const ScopedVariable real("KERNELPAD_CLANGD", "");
  driver.command("surveyAgain").trigger();
  driver.window.tabs().open(folder.put("tile_sum.cu", kTileSum));
  driver.window.resize(1366, 768);
  driver.choose("Device", "Simulator");
  driver.runAndWait();
  driver.showPane("Code Outline");
  driver.editor().setFocus();
  driver.editor().moveCaretTo({21, 12});
  driver.editor().assistant().complete();
  waitAtMost(30s, [&] { return driver.editor().assistant().completions().contains("match_any"); });
}

constexpr const char* kSquaresProgram = R"(#include <cstdio>

__global__ void square(float* x) { x[threadIdx.x] *= x[threadIdx.x]; }

int main() {
  float *h_x, *d_x;
  cudaMallocHost(&h_x, 512 * sizeof(float));
  cudaMalloc(&d_x, 512 * sizeof(float));
  for (int i = 0; i < 512; ++i) h_x[i] = i;
  cudaMemcpy(d_x, h_x, 512 * sizeof(float), cudaMemcpyDefault);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  square<<<1, 512, 0, stream>>>(d_x);
  cudaMemcpyAsync(h_x, d_x, 512 * sizeof(float), cudaMemcpyDefault, stream);
  printf("12 squared is %g\n", h_x[12]);
  cudaFree(d_x);
  cudaFreeHost(h_x);
}
)";

void takeProgram(WindowDriver& driver, const Save& /*save*/) {
  static const Folder folder;
  const QString path = folder.put("square.cu", kSquaresProgram);
  ui::TrustedFolders::instance().trustFolderOf(path);
  driver.window.tabs().open(path);
  driver.window.resize(1366, 768);
  driver.choose("Device", "Simulator");
  driver.choose("Layout", "Program");
  driver.command("runProgram").trigger();
  WindowDriver::waitFor([&] { return !driver.state<ui::CurrentProgram>().busy(); });
  driver.waitUntilIdle();
  driver.showPane("Timeline");
  const QStringList rows = driver.rows("Events");
  driver.table("Events").selectRow(static_cast<int>(rows.indexOf(rows.filter("Launch").value(0))));
  scrollTo(driver, "__global__");
  driver.document().moveCaretTo({13, 3});
}

struct Screenshot {
  const char* name;
  /// Sets the scene, which is saved when it returns.
  void (*take)(WindowDriver&, const Save&);
  bool needsGpu = false;
};

/// Those for a GPU come first and share a window, so that the driver is started only once.
constexpr Screenshot kScreenshots[] = {{"playground", takePlayground, true},
                                       {"devices", takeDevices, true},
                                       {"tuning", takeTuning, true},
                                       {"causes", takeCauses, true},
                                       {"architectures", takeArchitectures},
                                       {"editor", takeEditor},
                                       {"monitor", takeMonitor},
                                       {"lessons", takeLessons},
                                       {"program", takeProgram},
                                       {"presenting-guess", takeGuess},
                                       {"presenting-warp", takePresentedWarp},
                                       {"debugging", takeDebugger},
                                       {"tutorial-fault", takeTutorialFault},
                                       {"tutorial-warp", takeTutorialWarp}};

/// With the editor's list of completions, which is a window of its own.
QPixmap pictureOf(WindowDriver& driver) {
  QPixmap picture = driver.window.grab();
  for (QListWidget* list : driver.editor().findChildren<QListWidget*>()) {
    if (list->isVisible())
      QPainter(&picture).drawPixmap(driver.window.mapFromGlobal(list->pos()), list->grab());
  }
  return picture;
}

/// False if the picture could not be written.
bool take(const Screenshot& screenshot, WindowDriver& driver, const QString& folder) {
  QElapsedTimer time;
  time.start();
  const QString path = folder + '/' + screenshot.name + ".png";
  bool written = false;
  const Save save = [&] {
    QTest::qWait(300);  // for panes that redraw after a pause
    written = pictureOf(driver).save(path);
    qInfo("%s %s, after %lld ms.", qPrintable(path), written ? "is written" : "cannot be written",
          time.elapsed());
  };
  screenshot.take(driver, save);
  save();
  return written;
}

int takeAll(QStringList names) {
  const bool simulatorWillDo = names.removeOne("--simulated");
  const QString folder = names.isEmpty() ? QString() : names.takeFirst();
  QStringList known;
  for (const Screenshot& screenshot : kScreenshots) known.append(screenshot.name);
  if (!QFileInfo(folder).isDir() ||
      !std::ranges::all_of(names, [&](const QString& name) { return known.contains(name); })) {
    qWarning("Usage: window_pictures FOLDER [--simulated] [NAME...]\nThe names are %s.",
             qPrintable(known.join(", ")));
    return 2;
  }
  ui::Theme::instance().choose(ui::Theme::Choice::Light);
  bool allWritten = true;
  std::optional<WindowDriver> driver;
  for (const Screenshot& screenshot : kScreenshots) {
    if (!names.isEmpty() && !names.contains(screenshot.name)) continue;
    if (!driver || !screenshot.needsGpu) driver.emplace(QStringList{examplePath("transpose.cu")});
    if (screenshot.needsGpu && driver->device().simulated && !simulatorWillDo) {
      qInfo("%s needs a GPU, and is left as it is.", screenshot.name);
    } else if (!take(screenshot, *driver, folder)) {
      allWritten = false;
    }
  }
  return allWritten ? 0 : 1;
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  const kernelpad::test::TestApplication application(argc, argv);
  return kernelpad::test::takeAll(QApplication::arguments().mid(1));
}
