// causes_bench record FOLDER FILE...  saves each file's counters on the first GPU, as
// NAME.counters. causes_bench judge FILE...          says whether each first cause is the one that
// was planted. It
//                                     takes recordings, and runs .cu files in the simulator.
// causes_bench wait FILE...           times an edit to its causes, on the first GPU.
// causes_bench drift FILE...          times each before and after 100 collections in one worker.

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QFileInfo>

#include <cstdio>

#include "core/jobs/diagnosis_job.h"
#include "core/model/statistics.h"
#include "tests/support/lab.h"
#include "tests/support/recorded_counters.h"

namespace kernelpad::test {
namespace {

QByteArray contentsOf(const QString& path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly)) qFatal("Cannot read %s.", qPrintable(path));
  return file.readAll();
}

/// The workers of one device, as the window has them.
class CausesBench {
 public:
  explicit CausesBench(const QString& deviceId) : lab_(deviceId) {
    if (!lab_.available()) qFatal("This needs a GPU.");
  }

  RunReport run(const QString& text) {
    const CompileRequest source{
        .name = "planted.cu", .text = text, .device = lab_.device, .goal = CompileGoal::Program};
    const Compilation compilation = awaitCompile(lab_.compiler, source);
    if (!compilation.program) qFatal("%s", qPrintable(whyNoProgram(compilation).message));
    return {source, compilation, awaitRun(lease_.client(), lab_.device, {*compilation.program})};
  }

  RunResult diagnose(const RunReport& report) {
    return await<RunResult>([&](const auto& done) {
      job_.start(report, {}, [done](const RunResult& run, bool finished) {
        if (finished) done(run);
      });
    });
  }

  RecordedCounters record(const QString& text) {
    const RunReport report = run(text);
    const RunResult ran = report.run.value_or(RunResult());
    RecordedCounters recorded{report.source, report.compilation, ran.variants};
    recorded.sass = await<Result<QByteArray>>([&](const auto& done) {
                      lab_.compiler.disassemble(report.compilation, true, done);
                    }).value_or(QByteArray());
    for (const VariantResult& variant : ran.variants) {
      VariantReadings& readings = recorded.readings.emplace_back();
      const auto read = await<Result<void>>([&](const auto& done) {
        lease_.client().readCounters(
            ran, variant, [&](const VariantReadings& soFar) { readings = soFar; }, done);
      });
      if (!read) readings.refusal = read.error();
    }
    Compilation& compiled = recorded.compilation;
    compiled.ptx = compiled.cubin = {};
    compiled.dependencies.clear();
    compiled.program = {.sourceName = ran.request.program.sourceName,
                        .variants = ran.request.program.variants};
    recorded.source.device.uuid.clear();
    return recorded;
  }

 private:
  Lab lab_;
  DeviceLease lease_;
  DiagnosisJob job_{lease_};
};

void printJudgements(const QStringList& paths) {
  CausesBench simulator("sim");
  int right = 0;
  for (const QString& path : paths) {
    const bool simulated = path.endsWith(".cu");
    const RunReport report = simulated ? simulator.run(contentsOf(path))
                                       : RecordedCounters::fromBytes(contentsOf(path)).diagnosed();
    const RunResult run = simulated ? simulator.diagnose(report) : report.run.value_or(RunResult());
    for (const VariantResult& variant : run.variants) {
      const Diagnosis diagnosis = variant.diagnosis.value_or(Diagnosis());
      const bool found = report.source.text.startsWith("// First cause") &&
                         PlantedCause(report.source.text).isFoundBy(diagnosis);
      const char* verdict = found ? "right" : "WRONG";
      right += found ? 1 : 0;
      std::printf("%-5s %-34s %s\n", report.source.text.startsWith("// First cause") ? verdict : "",
                  qPrintable(QFileInfo(path).baseName()), qPrintable(describe(diagnosis)));
    }
  }
  std::printf("%d are right.\n", right);
}

double firstTimeIn(const RunReport& report) {
  const std::optional<Timing> timing = report.run.value_or(RunResult()).variants.value(0).timing;
  if (!timing || timing->method != TimingMethod::Cupti) qFatal("CUPTI did not time it.");
  return timing->median();
}

void printWaits(const QStringList& paths) {
  constexpr int kEdits = 5;
  CausesBench gpu("0");
  for (const QString& path : paths) {
    QList<double> waits;
    double microseconds = 0;
    for (int edit = 0; edit <= kEdits; ++edit) {
      QElapsedTimer timer;
      timer.start();
      const RunReport report =
          gpu.run(contentsOf(path) + QString("\n__global__ void edit%1() {}").arg(edit));
      const Diagnosis diagnosis =
          gpu.diagnose(report).variants.first().diagnosis.value_or(Diagnosis());
      if (!diagnosis.judged() || diagnosis.refusal) qFatal("%s", qPrintable(describe(diagnosis)));
      waits << static_cast<double>(timer.elapsed());
      microseconds = firstTimeIn(report);
    }
    std::printf("%s, %.1f us: the first causes after %.0f ms, later ones after %.0f ms\n",
                qPrintable(QFileInfo(path).baseName()), microseconds, waits.first(),
                distributionOf(waits.mid(1)).median);
  }
}

void printDrift(const QStringList& paths) {
  constexpr int kCollections = 100;
  CausesBench gpu("0");
  const auto printTimes = [&](const char* when) {
    for (const QString& path : paths) {
      QList<double> times(7);
      std::ranges::generate(times, [&] { return firstTimeIn(gpu.run(contentsOf(path))); });
      std::printf("%s, %s: %.2f us (%.2f to %.2f)\n", qPrintable(QFileInfo(path).baseName()), when,
                  distributionOf(times).median, std::ranges::min(times), std::ranges::max(times));
    }
  };
  printTimes("before");
  const RunReport report = gpu.run(contentsOf(paths.first()));
  for (int collection = 0; collection < kCollections; ++collection) {
    const Diagnosis diagnosis =
        gpu.diagnose(report).variants.first().diagnosis.value_or(Diagnosis());
    if (diagnosis.refusal) qFatal("%s", qPrintable(describe(diagnosis)));
  }
  printTimes("after");
}

void recordCounters(const QString& folder, const QStringList& paths) {
  CausesBench gpu("0");
  for (const QString& path : paths) {
    const QByteArray bytes = gpu.record(contentsOf(path)).toBytes();
    if (!writeFile(folder + '/' + QFileInfo(path).baseName() + ".counters", bytes))
      qFatal("Cannot write in %s.", qPrintable(folder));
  }
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  using namespace kernelpad::test;
  const QCoreApplication application(argc, argv);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const QString job = QCoreApplication::arguments().value(1);
  const QStringList paths = QCoreApplication::arguments().mid(2);
  if (paths.isEmpty())
    qFatal("Usage: causes_bench record FOLDER | judge | wait | drift, then FILE...");
  if (job == "record") recordCounters(paths.first(), paths.mid(1));
  if (job == "judge") printJudgements(paths);
  if (job == "wait") printWaits(paths);
  if (job == "drift") printDrift(paths);
  return 0;
}
