#include "core/analysis/launch_occupancy.h"
#include "core/hardware/arithmetic_units.h"
#include "core/report/card.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// The table, the calculator and the monitor against a real GPU.
class HardwareGpuTest : public QObject {
  Q_OBJECT

  Lab lab_{"0"};

 private slots:
  void initTestCase() {
    if (!lab_.available()) QSKIP("This machine has no GPU.");
  }

  void theTableAgreesWithTheDriver() const {
    const Architecture table = architectureFor(lab_.device.capability);
    if (!table.known) QSKIP("The table has no row for this GPU.");
    const Architecture driver = architectureOf(lab_.device);
    for (const ArchitectureFigure& figure : architectureFigures())
      QVERIFY2(!(table.*figure.member) || table.*figure.member == driver.*figure.member,
               figure.key);
  }

  void occupancyEqualsTheDrivers() {
    QString text = R"(
      template <int N, int SHARED, int BARRIER> __global__ void k(float* x) {
        __shared__ float s[SHARED];
        float held[N];
        for (int a = 0; a < N; ++a) held[a] = x[a * 32 + threadIdx.x];
        s[threadIdx.x % SHARED] = held[0];
        asm volatile("bar.sync %0;" ::"n"(BARRIER) : "memory");
        for (int a = 0; a < N; ++a) x[a * 32 + threadIdx.x] = held[N - 1 - a] * s[a % SHARED];
      })";
    for (const int held : {1, 24, 50, 77, 120, 200}) {
      for (const char* rest :
           {"1, 0><<<1, 32", "3001, 0><<<1, 32, 5", "1, 7><<<1, 32", "64, 1><<<1, 32, 60000"})
        text += QString("\n//> launch k<%1, %2>>>(nullptr)").arg(held).arg(rest);
    }
    const QList<LaunchOccupancy> launches = occupanciesOf(lab_.compile(text), lab_.device);
    QCOMPARE(launches.size(), 24);
    for (const LaunchOccupancy& launch : launches) {
      if (!launch.occupancy) QSKIP("Only the driver knows this GPU's occupancy.");
      const DriverOccupancy driver =
          awaitOccupancy(lab_.devices, lab_.device, launch.question.value()).value();
      QCOMPARE(launch.suggestedThreads.value_or(0), driver.suggestedThreads);
      for (BlockNeeds needs = launch.needs; needs.threads <= 1024; needs.threads += 32)
        QCOMPARE(occupancyOn(launch.architecture, needs)->blocksPerSm,
                 driver.at(needs.threads, 1).blocksPerSm);
    }
  }

  void measuresAndRemembersEveryCeiling() {
    CeilingsJob meter;
    const Result<Ceilings> measured = awaitCeilings(meter, lab_.device);
    QVERIFY2(measured, measured ? "" : qPrintable(measured.error().message));
    const bool oldCompiler = lab_.compile("").compilerVersion < 12040;
    const Ceilings remembered = Card{lab_.device}.measured().value();
    for (const CeilingFigure& figure : ceilingFigures()) {
      // FP8 and Hopper's tensor cores need a newer compiler than the oldest that is supported.
      const bool wanted = isMeasurable(figure.member, lab_.device.capability);
      if (wanted && oldCompiler && QByteArray(figure.key).startsWith("tensor")) continue;
      QVERIFY2((*measured.*figure.member > 0) == wanted, figure.key);
      QCOMPARE(remembered.*figure.member, *measured.*figure.member);
    }
  }

  void cudaAndNvmlNameTheSameCard() {
    MonitorClient monitor;
    const MonitorSurvey survey = awaitSurvey(monitor);
    if (survey.problem) QSKIP(qPrintable(survey.problem->message));
    const Card card = cardsOf({lab_.device}, survey).first();
    QVERIFY(card.nvml);
    if (const auto cores = card.nvml->number("cores"); cores && card.peaks().fp32)
      QCOMPARE(card.peaks().fp32, 2 * *card.peaks().clockHertz * static_cast<double>(*cores));
    QVERIFY(awaitSample(monitor, {.uuid = lab_.device.uuid})
                .gpus.value(0)
                .reading(Metric::MemoryTotal)
                .value > 0);
  }
};

KERNELPAD_SUITE(HardwareGpuTest)

}  // namespace kernelpad::test

#include "hardware_gpu_test.moc"
