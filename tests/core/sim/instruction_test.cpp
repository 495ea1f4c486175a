#include <QTest>

#include "core/engine/sim/sim_device.h"
#include "tests/core/sim/instruction_forms.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Each arithmetic instruction gives in the simulator what it gives on a GPU.
class InstructionTest : public QObject {
  Q_OBJECT

  static constexpr int kRecordedSets = 128;
  static constexpr int kLiveSets = 1 << 15;
  static constexpr const char* kRecording = "instructions.z";

  using Reference = std::function<QByteArray(const InstructionForm&, const DirectLaunch&)>;

  /// A line for each form on which the simulator departs from the reference.
  QString differences(const QList<InstructionForm>& forms, int randomSets,
                      const Reference& reference) {
    const auto module = simulator_->load(InstructionForm::moduleOf(forms), {});
    if (!module) return module.error().message;
    QStringList found;
    for (const InstructionForm& form : forms) {
      const DirectLaunch launch = form.launch(randomSets);
      const DirectOutcome simulated = launchOn(*simulator_, **module, launch);
      // The operands include zero, whose quotient is warned of and must still be a GPU's.
      for (const Fault& fault : simulated.observation.faults)
        if (!fault.message.contains("divides an integer by zero")) found << fault.message;
      found << form.difference(launch.input, reference(form, launch), simulated.memory);
    }
    found.removeAll(QString());
    return found.join('\n');
  }

  static void addLines() {
    QTest::addColumn<QString>("line");
    for (const QString& line : InstructionForm::lines()) QTest::newRow(qPrintable(line)) << line;
  }

  std::unique_ptr<Device> simulator_ = makeSimulator();
  QCborMap recorded_ = readRecordedOutputs(kRecording);
  QCborMap fresh_;

 private slots:
  void agreesWithTheRecording_data() { addLines(); }
  void agreesWithTheRecording() {
    QFETCH(QString, line);
    const QString found = differences(InstructionForm::expand(line), kRecordedSets,
                                      [&](const InstructionForm& form, const DirectLaunch&) {
                                        return recorded_.value(form.name()).toByteArray();
                                      });
    QVERIFY2(found.isEmpty(), qPrintable(found));
  }

  void agreesWithTheGpu_data() {
    if (gpuFrom(90) == nullptr) QSKIP("This machine has no GPU of compute capability 9.0 or more.");
    addLines();
  }
  void agreesWithTheGpu() {
    QFETCH(QString, line);
    Device& gpu = *gpuFrom(90);
    const QList<InstructionForm> forms = InstructionForm::expand(line);
    const auto module = gpu.load(InstructionForm::moduleOf(forms), {});
    QVERIFY2(module, module ? "" : qPrintable(module.error().message));
    const QString found =
        differences(forms, kLiveSets, [&](const InstructionForm& form, const DirectLaunch& launch) {
          fresh_[form.name()] = launchOn(gpu, **module, form.launch(kRecordedSets)).memory;
          return launchOn(gpu, **module, launch).memory;
        });
    QVERIFY2(found.isEmpty(), qPrintable(found));
  }

  void cleanupTestCase() { writeRecording(kRecording, fresh_); }
};

KERNELPAD_SUITE(InstructionTest)

}  // namespace kernelpad::test

#include "instruction_test.moc"
