#include <QDir>

#include "core/hardware/arithmetic_units.h"
#include "core/jobs/await.h"
#include "core/jobs/run_job.h"
#include "core/report/hardware_json.h"
#include "core/storage/ceilings_store.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Which ceilings a card gets, and when they are measured.
class CeilingsTest : public QObject {
  Q_OBJECT

  const DeviceInfo hopper_{.uuid = "GPU-c0c0c0c0-00c0-c0c0-c0c0-c0c0c0c0c0c0", .capability = 90};

  /// The types of the tensor figures, such as "fp16", that a card of this capability gets.
  static QStringList measurableOn(int capability) {
    QStringList types;
    for (const CeilingFigure& figure : ceilingFigures()) {
      const QStringList words = QString(figure.key).split('_');
      if (words[0] == "tensor" && isMeasurable(figure.member, capability)) types << words[1];
    }
    return types;
  }

  RunResult runOf(Arithmetic arithmetic, std::optional<double> flops = 1e9) const {
    RunResult run{.device = hopper_};
    run.variants = {{.name = "v", .timing = Timing{{1}}, .workBytes = 1e6, .workFlops = flops}};
    run.request.program.variants = {{"v", {{.traits = {.inLoops = arithmetic}}}}};
    return run;
  }

 private slots:
  void measuresOnlyWithACardsFastestInstructions() {
    const QMap<int, QString> types = {{61, ""},
                                      {70, "fp16"},
                                      {75, "fp16 int8"},
                                      {80, "tf32 fp16 bf16 int8 fp64"},
                                      {86, "tf32 fp16 bf16 int8"},
                                      {89, "tf32 fp16 bf16 fp8 int8"},
                                      {90, "tf32 fp16 bf16 fp8 int8 fp64"},
                                      {100, "fp64"},
                                      {110, ""},
                                      {120, "tf32 fp16 bf16 int8"},
                                      {130, ""}};
    for (const auto& [capability, wanted] : types.asKeyValueRange())
      QCOMPARE(measurableOn(capability).join(' '), wanted);
  }

  void dropsWhatAnotherProcessSpoilt_data() {
    QTest::addColumn<QString>("scenario");
    QTest::addColumn<QString>("slicedFrom");
    QTest::addColumn<QString>("words");
    QTest::newRow("for a while, unseen by NVML") << "alone" << "400" << "an empty kernel took";
    QTest::newRow("seen only by NVML") << "idle" << "-1" << "was using the GPU.";
    // The stand-in's utilisation is 40 %, as a GPU's is just after Kernelpad's own run.
    QTest::newRow("an idle neighbour") << "alone neighbour" << "-1" << "";
  }

  void dropsWhatAnotherProcessSpoilt() {
    QFETCH(QString, scenario);
    QFETCH(QString, slicedFrom);
    QFETCH(QString, words);
    const Folder folder;
    const StandIns libraries(scenario);
    const ScopedVariable data("XDG_DATA_HOME", folder.path());
    const ScopedVariable context("FAKE_CONTEXT", folder.filePath("pid"));
    const ScopedVariable loads("FAKE_LOAD", "0");
    const ScopedVariable old("FAKE_CAPABILITY", "75");
    const ScopedVariable sliced("FAKE_SLICED_FROM", slicedFrom);
    DeviceLease lease;
    RunReport report;
    report.run = runOf(Arithmetic::None, std::nullopt);
    const DeviceInfo gpu = report.run->device = awaitSurvey(lease.client(), {}).gpus.value(0);
    QVERIFY(lease.ceilings().isDueFor(*report.run));

    const Result<Ceilings> measured = awaitCeilings(lease.ceilings(), gpu);
    CompileClient compiler;
    const QString limit = RunJob(compiler, lease).assess(report).value(0).limit;
    QVERIFY2(measured.has_value() == words.isEmpty(), qPrintable(limit));
    QCOMPARE(rememberedCeilings(gpu).has_value(), words.isEmpty());
    QCOMPARE(limit.contains("another process was using it"), !words.isEmpty());
    QVERIFY(!CeilingsJob().isDueFor(*report.run));
    if (measured) return;
    VERIFY_CONTAINS(measured.error().message, words);
    QVERIFY(rememberSpoiltMeasuring(gpu, QDateTime::currentDateTime().addSecs(-700)));
    QVERIFY(lease.ceilings().isDueFor(*report.run));
    QVERIFY(rememberCeilings(gpu, {.dram = 1e12}) && !spoiltMeasuring(gpu));
  }

  void doubtsStoredFiguresThatCannotBeRight() {
    const Folder folder;
    const ScopedVariable data("XDG_DATA_HOME", folder.path());
    // It moves 1 TB/s.
    const RunResult run = runOf(Arithmetic::None, std::nullopt);
    const auto isDueWith = [&](double dram, double launchMicroseconds, int minutesOld) {
      const QDateTime time = QDateTime::currentDateTimeUtc().addSecs(-60LL * minutesOld);
      const Result<void> kept =
          rememberCeilings(hopper_, {.dram = dram,
                                     .launchMicroseconds = launchMicroseconds,
                                     .measuredAt = time.toString(Qt::ISODate)});
      if (!kept) QTest::qFail(qPrintable(kept.error().message), __FILE__, __LINE__);
      return CeilingsJob().isDueFor(run);
    };
    QVERIFY(!isDueWith(4e12, 60, 5000));
    QVERIFY(isDueWith(4e12, 1190, 1) && !CeilingsJob().of(hopper_));
    QVERIFY(isDueWith(3e11, 10, 70));
    QVERIFY(!isDueWith(3e11, 10, 1));
  }

  void compilesForEveryTarget_data() {
    QTest::addColumn<QString>("version");
    for (const char* version : {"11.8.89", "12.9.86", "13.0.88"}) QTest::newRow(version) << version;
  }

  void compilesForEveryTarget() {
    QFETCH(QString, version);
    const QString folder = QCoreApplication::applicationDirPath() + "/../test-compilers/" + version;
    if (!QDir(folder).exists()) QSKIP("installer/bootstrap test installs the compiler for this.");
    const ScopedVariable path("KERNELPAD_CUDA_PATH", folder);
    CompileClient compiler;
    const auto survey =
        await<Result<CompilerSurvey>>([&](const auto& done) { compiler.survey(done); });
    const CompilerInfo& nvrtc = survey.value().compilers.first();
    for (const int capability : nvrtc.capabilities) {
      if (capability < 61 && capability != nvrtc.capabilities.first()) continue;
      const DeviceInfo gpu{.capability = capability, .driverVersion = 13000};
      const auto compilation =
          await<Compilation>([&](const auto& done) { compileCeilingKernels(compiler, gpu, done); });
      const QString said = compilation.target + ": " + compilation.diagnostics.value(0).message;
      QVERIFY2(compilation.loadable && compilation.diagnostics.isEmpty(), qPrintable(said));
      QCOMPARE(compilation.ptx.contains(".entry fp16("), capability >= 53);
      const QString family = capability == kHopper ? "hopper_" : "tensor_";
      for (const QString& type : measurableOn(capability)) {
        const bool tooOld =
            nvrtc.library.version < 12000 && (capability == kHopper || type == "fp8");
        QVERIFY2(compilation.ptx.contains((".entry " + family + type).toUtf8()) != tooOld,
                 qPrintable(said + type));
      }
      for (const KernelInfo& kernel : compilation.kernels)
        QVERIFY2(kernel.resources.value().stackBytes == 0, qPrintable(said + kernel.name));
    }
  }

  void measuresAgainOnlyForARunThatNeedsMore() {
    CeilingsJob job;
    Ceilings stored{.dram = 1e16, .fp32 = 1e16, .fp64 = 1e16, .measuredAt = "2025-01-01T00:00:00Z"};
    QVERIFY(rememberCeilings(hopper_, stored));
    QVERIFY(!job.isDueFor(runOf(Arithmetic::Single)));
    QVERIFY(!job.isDueFor(runOf(Arithmetic::TensorBf16, std::nullopt)));
    for (const Arithmetic kind : {Arithmetic::TensorBf16, Arithmetic::Half, Arithmetic::None})
      QVERIFY(job.isDueFor(runOf(kind)));

    // As a compiler with no wgmma leaves them. Trying again at every run would not help.
    stored.shared = stored.fp16 = stored.int32 = 2;
    QVERIFY(rememberCeilings(hopper_, stored));
    QVERIFY(!job.isDueFor(runOf(Arithmetic::TensorBf16)));
    const QJsonValue card = json::devices({{hopper_}}, std::nullopt).value("devices")[0];
    QCOMPARE(card["measured"]["int32_ops_per_second"], 2);
    QVERIFY(card["measured"]["tensor_bf16_flops_per_second"].isNull());
    VERIFY_CONTAINS(card["why_unmeasured"]["tensor_bf16_flops_per_second"].toString(),
                    "a newer NVRTC");
  }
};

KERNELPAD_SUITE(CeilingsTest)

}  // namespace kernelpad::test

#include "ceilings_test.moc"
