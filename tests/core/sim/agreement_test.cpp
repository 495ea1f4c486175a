#include <QCborArray>
#include <QTest>

#include <cmath>

#include "core/base/cbor.h"
#include "core/base/files.h"
#include "core/engine/device/own_launch.h"
#include "core/engine/sim/sim_device.h"
#include "tests/core/sim/corpus.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Whole kernels give in the simulator what they give on a GPU, and raise nothing.
class AgreementTest : public QObject {
  Q_OBJECT

  static constexpr const char* kRecording = "kernels.z";

  /// The memory, and the printed lines in sorted order, since a GPU's warps print in any.
  static QCborArray essence(const DirectOutcome& outcome) {
    QByteArrayList lines = outcome.observation.output.split('\n');
    std::ranges::sort(lines);
    return {outcome.memory, lines.join('\n')};
  }

  static QString difference(const CorpusKernel& kernel, const QByteArray& gpu,
                            const QByteArray& simulator) {
    if (gpu.size() != simulator.size()) return "An output is missing.";
    for (qsizetype at = 0; at < gpu.size(); at += 4) {
      const QByteArray real = gpu.mid(at, 4);
      const QByteArray simulated = simulator.mid(at, 4);
      const double wanted = fromBytes<float>(real);
      if (real == simulated || std::abs(fromBytes<float>(simulated) - wanted) <
                                   kernel.tolerance * (1 + std::abs(wanted)))
        continue;
      return QString("Word %1 is 0x%2 on the GPU, and 0x%3 in the simulator.")
          .arg(at / 4)
          .arg(fromBytes<quint32>(real), 0, 16)
          .arg(fromBytes<quint32>(simulated), 0, 16);
    }
    return {};
  }

  void compare(const CorpusKernel& kernel, const QCborArray& gpu) {
    const DirectOutcome simulated = runCorpusKernel(*simulator_, kernel);
    QCOMPARE(simulated.faults(), "");
    QVERIFY(simulated.memory.count('\0') < simulated.memory.size() ||
            !simulated.observation.output.isEmpty());
    QCOMPARE(difference(kernel, gpu[0].toByteArray(), simulated.memory), "");
    QCOMPARE(essence(simulated).at(1).toByteArray(), gpu[1].toByteArray());
  }

  void addKernels() {
    QTest::addColumn<int>("index");
    for (int index = 0; index < kernels_.size(); ++index)
      QTest::newRow(kernels_[index].launch.symbol) << index;
  }

  const QList<CorpusKernel> kernels_ = corpusKernels();
  std::unique_ptr<Device> simulator_ = makeSimulator(3);
  QCborMap recorded_ = readRecordedOutputs(kRecording);
  QCborMap fresh_;

 private slots:
  void agreesWithTheRecording_data() { addKernels(); }
  void agreesWithTheRecording() {
    QFETCH(int, index);
    const CorpusKernel& kernel = kernels_[index];
    // Another compiler may fuse other products and sums.
    if (recorded_.value("NVRTC").toInteger(compiledCorpusFile(kernel.file).compilerVersion) !=
        compiledCorpusFile(kernel.file).compilerVersion)
      QSKIP("The recording was made with another NVRTC.");
    compare(kernel, recorded_.value(QString(kernel.launch.symbol)).toArray());
  }

  void agreesWithTheGpu_data() {
    if (gpuFrom(80) == nullptr) QSKIP("This machine has no GPU of compute capability 8.0 or more.");
    addKernels();
  }
  void agreesWithTheGpu() {
    QFETCH(int, index);
    const CorpusKernel& kernel = kernels_[index];
    const DirectOutcome real = runCorpusKernel(*gpuFrom(80), kernel);
    QCOMPARE(real.faults(), "");
    fresh_[QString("NVRTC")] = compiledCorpusFile(kernel.file).compilerVersion;
    fresh_[QString(kernel.launch.symbol)] = essence(real);
    compare(kernel, essence(real));
  }

  void givesTheSameOnAnyNumberOfThreads() {
    const std::unique_ptr<Device> alone = makeSimulator(1);
    const auto everything = [](const DirectOutcome& outcome) {
      return QCborArray{outcome.memory, outcome.observation.output,
                        cbor::write(outcome.observation.profile)};
    };
    for (const CorpusKernel& kernel : kernels_) {
      if (kernel.launch.grid.x == 1) continue;
      QVERIFY2(everything(runCorpusKernel(*alone, kernel)) ==
                   everything(runCorpusKernel(*simulator_, kernel)),
               kernel.launch.symbol);
    }
  }

  void countsAsNsightComputeDoes_data() {
    QTest::addColumn<QString>("counts");
    for (const QString& line :
         QString(resource("data/recorded/counts.csv")).split('\n', Qt::SkipEmptyParts).mid(1))
      QTest::newRow(qPrintable(line.section(',', 0, 0))) << line.section(',', 1);
  }
  void countsAsNsightComputeDoes() {
    const auto kernel =
        std::ranges::find(kernels_, QByteArray(QTest::currentDataTag()),
                          [](const CorpusKernel& each) { return each.launch.symbol; });
    QVERIFY(kernel != kernels_.end());
    const Counts total =
        runCorpusKernel(*simulator_, *kernel).observation.profile.value_or(Profile()).total;
    QTEST(QString("%1,%2,%3,%4")
              .arg(total.count(Counter::GlobalLoadSectors))
              .arg(total.count(Counter::GlobalStoreSectors))
              .arg(total.count(Counter::SharedLoadWavefronts))
              .arg(total.count(Counter::SharedStoreWavefronts)),
          "counts");
  }

  void cleanupTestCase() { writeRecording(kRecording, fresh_); }
};

KERNELPAD_SUITE(AgreementTest)

}  // namespace kernelpad::test

#include "agreement_test.moc"
