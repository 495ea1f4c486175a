// Edits and runs in the real window, with faults, stops, killed workers and dropped links mixed in,
// and prints what the window and its workers hold as it goes. Meanwhile clangd is asked and killed,
// and stand-in GPUs' processes come and go, with every alert on. The arguments are how many rounds,
// and how many of them each file gets: an open file keeps its undo steps and the list of its runs.

#include <malloc.h>

#include <QLineEdit>
#include <QRandomGenerator>
#include <QTest>

#include <cstdio>
#include <list>

#include "core/base/files.h"
#include "tests/support/gpu_users.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/language_service.h"
#include "ui/state/hardware.h"
#include "ui/state/machine_roster.h"

namespace kernelpad::test {
namespace {

constexpr const char* kSoakedKernel = R"(//> buffer int x[64]
//> launch k<<<2, 32>>>(x)
//> expect x = i + %1
__global__ void k(volatile int* x) {
  int i = blockIdx.x * 32 + threadIdx.x;
  %2
}
)";

double residentMebibytes(qint64 id) {
  static const QRegularExpression line(R"(VmRSS:\s+(\d+))");
  const QByteArray status =
      readFile(QString("/proc/%1/status").arg(id), 1 << 16).value_or(QByteArray());
  return line.match(QString::fromLatin1(status)).captured(1).toDouble() / 1024;
}

class Soak {
 public:
  Soak() {
    driver_.state<ui::MachineRoster>().add({{"far", "env"}});
    WindowDriver::waitFor(
        [this] { return !driver_.state<ui::MachineRoster>().devices().isEmpty(); });
    for (QAction* alert : driver_.state<ui::Commands>().menu("Alerts")->actions()) alert->trigger();
    driver_.command("compactMonitor").trigger();
  }

  /// False if the window did not show what the round must give.
  bool round(int number) {
    if (number % 50 == 0) moveOn(number / 50);
    if (number % 5 == 0) changeGpuUsers();
    switch (random_.bounded(24)) {
      case 0:
        return gives(number, "x[i] = 0;", Verdict::Wrong);
      case 1:
        return gives(number, "x[i + (1 << 28)] = 0;", Verdict::Fault);
      case 2:
        return interrupted(number, [this] { driver_.press(Qt::Key_Escape); });
      case 3:
        return interrupted(
            number, [this] { killProcess(driver_.state<DeviceLease>().client().processId()); });
      case 4:
        if (driver_.device().machine.isEmpty()) break;
        return interrupted(number, [] { killProcess(Link::named("far")->processId()); });
      case 5:
        killProcess(compilerId());
        WindowDriver::waitFor([this] { return compilerId() == 0; });
        break;
      case 6:
        edit(number, "x[i] = ;");
        return driver_.runAndWait() && !driver_.document().compilation()->ok();
      case 7:
        return renames(number);
      case 8:
        return formatsInASecondView(number);
      case 9:
        return debugs(number);
      case 10:
        return endsAProcess();
      default:
        break;
    }
    return gives(number, QString("x[i] = i + %1;").arg(number), Verdict::Correct);
  }

  /// After a plain run, so that the same workers are there each time.
  void printHoldings(int number) {
    useDevice(false);
    gives(number, QString("x[i] = i + %1;").arg(number), Verdict::Correct);
    QTest::qWait(500);
    const qint64 self = QCoreApplication::applicationPid();
    double workers = 0;
    for (const qint64 id : descendantsOf(self)) workers += residentMebibytes(id);
    std::printf(
        "%6d %10.1f %10.1f %12d %10d %10.0f\n", number, residentMebibytes(self),
        static_cast<double>(mallinfo2().uordblks) / (1 << 20),
        static_cast<int>(QDir("/proc/self/fd").entryList(QDir::System | QDir::AllEntries).size()) -
            3,
        static_cast<int>(descendantsOf(self).size()), workers);
    std::fflush(stdout);
  }

  /// False if the file that was open could not be saved and closed.
  bool changeFile(int number) {
    ui::Document& previous = driver_.document();
    if (!driver_.state<ui::Documents>().open(folder_.put(QString("%1.cu").arg(number), {})))
      return false;
    return (number == 0 || previous.saveAs(previous.name())) &&
           driver_.window.tabs().closeDocument(previous);
  }

  QString shown() const { return driver_.visibleText(); }

 private:
  qint64 compilerId() const { return driver_.state<CompileClient>().processId(); }

  void changeGpuUsers() {
    if (users_.size() > 5) users_.pop_front();
    users_.emplace_back();
    QByteArray lines;
    for (const GpuUser& user : users_)
      lines += user.on(0, random_.bounded(3000), random_.bounded(100));
    gpus_.list(lines);
  }

  bool endsAProcess() {
    changeGpuUsers();
    driver_.command("showMonitor").trigger();
    auto& filter = driver_.named<QLineEdit>("Filter the processes");
    filter.setText(QString::number(users_.back().processId()));
    const bool listed =
        WindowDriver::waitFor([this] { return !driver_.rows("Processes").isEmpty(); });
    driver_.table("Processes").selectRow(0);
    if (listed) driver_.answerNextQuestion(QMessageBox::Yes);
    driver_.command("endProcess").trigger();
    const bool ended =
        WindowDriver::waitFor([this] { return users_.back().state() == QProcess::NotRunning; });
    users_.pop_back();
    driver_.state<ui::Workbench>().show("Playground");
    return ended;
  }

  bool renames(int number) {
    LanguageClient& clangd = driver_.state<ui::LanguageService>().client();
    // Three crashes in a row would have it left off.
    if (number - killedClangdAt_ > 500 && clangd.processId() != 0) {
      killedClangdAt_ = number;
      killProcess(clangd.processId());
      WindowDriver::waitFor([&] { return clangd.processId() == 0; });
      clangd.setCudaFolders(clangd.cudaFolders());
    }
    edit(number, QString("x[i] = i + %1;").arg(number));
    driver_.editor().moveCaretTo({4, 17});
    driver_.command("rename").trigger();
    driver_.type("renamed");
    driver_.press(Qt::Key_Return);
    return WindowDriver::waitFor(
               [this] { return driver_.document().text().count("renamed") == 2; }) &&
           isCorrect();
  }

  bool formatsInASecondView(int number) {
    edit(number, QString("x[i]=i+%1;").arg(number));
    driver_.command("splitView").trigger();
    driver_.command("format").trigger();
    const bool formatted =
        WindowDriver::waitFor([this] { return driver_.document().text().contains("] = i"); });
    driver_.command("splitView").trigger();
    return formatted && isCorrect();
  }

  bool debugs(int number) {
    if (!gives(number, QString("x[i] = i + %1;").arg(number), Verdict::Correct)) return false;
    driver_.showPane("Variables");
    driver_.command("stepForward").trigger();
    return WindowDriver::waitFor([this] { return driver_.document().stepLine() > 0; });
  }

  bool isCorrect() { return driver_.runAndWait() && driver_.document().run()->ok(); }

  void useDevice(bool remote) {
    const QList<DeviceInfo> devices = remote ? driver_.state<ui::MachineRoster>().devices()
                                             : driver_.state<ui::Hardware>().devices();
    driver_.state<ui::ChosenDevice>().choose(devices.first().key());
  }

  /// To the other machine, and to another pane.
  void moveOn(int stage) {
    static const QStringList panes = {"Problems", "Buffers", "Warps", "History", "Output"};
    driver_.showPane(panes[stage % panes.size()]);
    useDevice(stage % 2 != 0);
  }

  void edit(int number, const QString& statement) {
    driver_.editor().selectAll();
    driver_.editor().replaceSelectedText(
        QString(kSoakedKernel).arg(QString::number(number), statement));
  }

  bool gives(int number, const QString& statement, Verdict verdict) {
    edit(number, statement);
    return driver_.runAndWait() && driver_.document().resultIsCurrent() &&
           driver_.document().result()->variants.first().verdict == verdict;
  }

  /// The kernel ends by itself after a few seconds, should nothing else end it.
  bool interrupted(int number, const std::function<void()>& interrupt) {
    edit(number, "for (int turn = 0; turn < 1 << 23; ++turn) x[i] = x[i] + 1;");
    driver_.press(Qt::Key_Return, Qt::ControlModifier);
    const std::optional<RunResult>& run = driver_.document().run();
    if (!WindowDriver::waitFor([&] { return run && run->stage == RunStage::Running; }))
      return false;
    interrupt();
    return driver_.waitUntilIdle() && !run->ok();
  }

  ScriptedGpus gpus_;
  StandIns onlyNvml_{{}, {"nvml"}};
  ScopedVariable clangd_{"KERNELPAD_CLANGD", ""};
  std::list<GpuUser> users_;
  int killedClangdAt_ = 0;
  Folder folder_;
  WindowDriver driver_;
  QRandomGenerator random_{1};
};

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  using namespace kernelpad::test;
  const TestApplication application(argc, argv);
  const int rounds = QCoreApplication::arguments().value(1, "2000").toInt();
  const int roundsPerFile = std::max(1, QCoreApplication::arguments().value(2, "200").toInt());
  int surprises = 0;
  QList<qint64> started;
  {
    Soak soak;
    std::printf(" Round    RSS MiB   Heap MiB  Descriptors  Processes  Their MiB\n");
    for (int number = 1; number <= rounds; ++number) {
      const bool opened = (number - 1) % roundsPerFile != 0 || soak.changeFile(number - 1);
      if (!opened || !soak.round(number)) {
        ++surprises;
        std::printf("Round %d shows:\n%s\n", number, qPrintable(soak.shown()));
      }
      started += descendantsOf(QCoreApplication::applicationPid());
      std::ranges::sort(started);
      started.erase(std::ranges::unique(started).begin(), started.end());
      if (number % std::max(1, rounds / 10) == 0) soak.printHoldings(number);
    }
  }
  QTest::qWait(1000);
  const auto left = static_cast<int>(std::ranges::count_if(started, isAlive));
  std::printf("%d rounds, %d with a wrong outcome. Of %d processes seen, %d are left.\n", rounds,
              surprises, static_cast<int>(started.size()), left);
  return surprises + left == 0 ? 0 : 1;
}
