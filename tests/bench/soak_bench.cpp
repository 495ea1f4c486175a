// Edits and runs in the real window, with faults, stops, killed workers and dropped links mixed in,
// and prints what the window and its workers hold as it goes. The arguments are how many rounds,
// and how many of them each file gets: an open file keeps its undo steps and the list of its runs.

#include <malloc.h>

#include <QRandomGenerator>
#include <QTest>

#include <cstdio>

#include "core/base/files.h"
#include "tests/ui/window_driver.h"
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
  }

  /// False if the window did not show what the round must give.
  bool round(int number) {
    if (number % 50 == 0) moveOn(number / 50);
    switch (random_.bounded(20)) {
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
