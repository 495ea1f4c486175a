// Times edits of a file in Kernelpad and under nvcc, and prints one JSON object of milliseconds.
// It needs no GPU. Each edit puts another number in the place of the word EDIT.
//
//   compilers_bench FILE.cu INCLUDE_FOLDER

#include <QCoreApplication>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include "core/jobs/await.h"
#include "core/model/statistics.h"
#include "tests/bench/stopwatch.h"
#include "tests/support/lab.h"

int main(int argc, char** argv) {
  using namespace kernelpad;
  constexpr int kWarmUp = 2;
  const QCoreApplication application(argc, argv);
  const Result<QByteArray> source = readFile(QCoreApplication::arguments().value(1), 1 << 20);
  if (argc != 3 || !source) qFatal("Give a file and an include folder.");
  const QString includes = QCoreApplication::arguments()[2];
  const test::Folder folder;
  CompileClient compiler;
  QList<double> ours;
  QList<double> nvcc;
  for (int edit = 0; edit < kWarmUp + 5; ++edit) {
    const QByteArray text = QByteArray(*source).replace("EDIT", QByteArray::number(edit + 2));
    const QString path = folder.put("a.cu", text);
    test::Stopwatch clock;
    const Compilation compiled = awaitCompile(compiler, {.name = path,
                                                         .text = text,
                                                         .target = "sm_90",
                                                         .includeFolders = {includes},
                                                         .goal = CompileGoal::Diagnostics});
    ours.append(clock.milliseconds());
    if (!compiled.ok() || compiled.cubin.isEmpty()) qFatal("The file did not compile.");
    clock = {};
    if (QProcess::execute("nvcc", {"-cubin", "-arch=sm_90", "--expt-relaxed-constexpr", "-I",
                                   includes, path, "-o", folder.filePath("a.cubin")}) != 0)
      qFatal("nvcc refused the file.");
    nvcc.append(clock.milliseconds());
  }
  const double before = distributionOf(nvcc.mid(kWarmUp)).median;
  const double after = distributionOf(ours.mid(kWarmUp)).median;
  const QJsonObject figures{{"nvcc", before},
                            {"kernelpad", after},
                            {"kernelpad_first", ours.first()},
                            {"times_faster", before / after}};
  std::fputs(QJsonDocument(figures).toJson().constData(), stdout);
  return 0;
}
