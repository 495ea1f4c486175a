// Prints one JSON object: the memory and drawing time of a simulated week of 8 GPUs, and, where
// there is a GPU, the share of a core that the window and its worker take to monitor it. With the
// argument "crowd", it gives only that share, for 8 stand-in GPUs and 500 real processes.

#include <unistd.h>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRandomGenerator>
#include <QTest>

#include <ctime>
#include <list>

#include "core/base/files.h"
#include "core/model/statistics.h"
#include "tests/bench/stopwatch.h"
#include "tests/support/gpu_users.h"
#include "tests/ui/window_driver.h"
#include "ui/pages/monitor/timeline.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::test {
namespace {

constexpr qint64 kDaySeconds = 86'400;

double residentMebibytes() {
  const qint64 pages = readFile("/proc/self/statm", 256).value().split(' ')[1].toLongLong();
  return static_cast<double>(pages * getpagesize()) / (1 << 20);
}

double drawingMilliseconds(ui::Timeline& timeline, const History& history, qint64 seconds) {
  QList<double> times;
  for (int repeat = 0; repeat < 15; ++repeat) {
    const Stopwatch clock;
    timeline.present(history.gpus().first(),
                     {history.span().end - seconds * 1000, history.span().end}, true);
    timeline.repaint();
    times.append(clock.milliseconds());
  }
  return distributionOf(times).median;
}

QJsonArray simulateAWeek() {
  ui::Theme::instance();
  QWidget holder;
  ui::Timeline& timeline = *new ui::Timeline;
  timeline.setParent(&holder);
  timeline.resize(900, 560);
  holder.show();
  if (!QTest::qWaitForWindowExposed(&holder)) qFatal("The charts were not shown.");
  History history;
  MachineSample sample{1'800'000'000'000};
  for (int index = 0; index < 8; ++index) sample.gpus.append({index, QString("GPU-%1").arg(index)});
  QRandomGenerator random(1);
  QJsonArray days;
  for (int day = 1; day <= 7; ++day) {
    for (qint64 second = 0; second < kDaySeconds; ++second, sample.time += 1000) {
      for (GpuSample& gpu : sample.gpus) {
        for (const MetricInfo& info : metrics()) gpu.set(info.metric, 1.0 * random.bounded(100));
        gpu.run = second % 300 == 0 ? "a.cu" : "";
      }
      history.add(sample);
    }
    days.append(QJsonObject{{"day", day},
                            {"draw_minute_ms", drawingMilliseconds(timeline, history, 60)},
                            {"draw_day_ms", drawingMilliseconds(timeline, history, kDaySeconds)},
                            {"resident_mib", residentMebibytes()}});
  }
  return days;
}

double cpuSeconds(qint64 pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(static_cast<pid_t>(pid), &clock) != 0 || clock_gettime(clock, &time) != 0)
    qFatal("The CPU time is unknown.");
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// QTest::qWait would itself wake a hundred times a second.
void idle(int seconds) {
  QEventLoop loop;
  QTimer::singleShot(seconds * 1000, &loop, &QEventLoop::quit);
  loop.exec();
}

QJsonObject percentOfACore(WindowDriver& driver, int seconds = 20) {
  const qint64 worker = driver.state<kernelpad::ui::MonitorFeed>().processId();
  const double own = cpuSeconds(getpid());
  const double workers = cpuSeconds(worker);
  idle(seconds);
  return {{"window", (cpuSeconds(getpid()) - own) * 100 / seconds},
          {"worker", (cpuSeconds(worker) - workers) * 100 / seconds}};
}

QJsonObject measureACrowd() {
  const ScriptedGpus gpus("nvlink");
  const ScopedVariable eight("FAKE_GPUS", "8");
  std::list<GpuUser> users;
  QByteArray lines;
  for (int number = 0; number < 500; ++number) {
    const QStringList arguments{"train.py", "--config=configs/large.yaml",
                                QString("--seed=%1").arg(number)};
    lines += users.emplace_back("read -t 600", arguments)
                 .on(number % 8, 100 + number % 97, number % 100);
    // Or the window's event loop would be charged for polling their pipes.
    users.back().moveToThread(nullptr);
  }
  gpus.list(lines);
  WindowDriver driver;
  driver.window.resize(1366, 768);
  driver.command("showMonitor").trigger();
  driver.command("alerts/processEnded").trigger();
  idle(5);
  driver.table("Processes").selectRow(0);
  idle(55);  // so that the charts have filled
  QJsonObject figures = percentOfACore(driver, 60);
  figures["rows"] = driver.rows("Processes").size();
  driver.takePicture("crowd");
  return figures;
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) try {
  using namespace kernelpad::test;
  const TestApplication application(argc, argv);
  if (QCoreApplication::arguments().contains("crowd")) {
    std::fputs(QJsonDocument(measureACrowd()).toJson().constData(), stdout);
    return 0;
  }
  QJsonObject figures{{"week", simulateAWeek()}};
  WindowDriver driver;
  idle(3);
  if (!driver.state<kernelpad::ui::MonitorFeed>().history().gpus().isEmpty()) {
    figures["percent_of_a_core_with_the_strip"] = percentOfACore(driver);
    driver.command("showMonitor").trigger();
    idle(20);  // so that the charts have filled
    figures["percent_of_a_core_with_the_page"] = percentOfACore(driver);
    const kernelpad::GpuSample& gpu =
        driver.state<kernelpad::ui::MonitorFeed>().history().gpus().first().latest();
    figures["gpu_memory_used_bytes"] =
        gpu.reading(kernelpad::Metric::MemoryUsed).value.value_or(-1);
  }
  std::fputs(QJsonDocument(figures).toJson().constData(), stdout);
  return 0;
} catch (const std::exception& error) {
  qFatal("%s", error.what());
}
