#include <QCborArray>
#include <QCryptographicHash>
#include <QTest>

#include "core/base/cbor.h"
#include "core/engine/debugger/debug_session.h"
#include "core/engine/sim/sim_device.h"
#include "core/engine/sim/sim_module.h"
#include "tests/core/sim/hopper_forms.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Cooperative launches, clusters, mbarriers, TMA and wgmma: the simulator gives the very bytes
/// that a GPU does, and names the mistakes.
class HopperTest : public QObject {
  Q_OBJECT

  using Kind = Fault::Kind;
  static constexpr const char* kRecording = "hopper.z";

  /// Random numbers do not compress, so the recording has only this of each output.
  static QByteArray digest(const QByteArray& output) {
    return QCryptographicHash::hash(output, QCryptographicHash::Sha1);
  }

  static int lineMarked(const QString& word) {
    const QString text = hopperSource();
    const qsizetype at = text.indexOf("// " + word + '\n');
    return at < 0 ? 0 : static_cast<int>(text.left(at).count('\n')) + 1;
  }

  static void addCases() {
    QTest::addColumn<int>("index");
    int index = 0;
    for (const HopperCase& form : hopperCases()) QTest::newRow(qPrintable(form.name)) << index++;
  }

  static bool isProduct(const HopperCase& form) { return form.symbol.startsWith("wgmma"); }

  DirectOutcome simulate(const HopperCase& form) {
    return runHopperCase(*simulator_, *module_, form);
  }

  const QList<HopperCase> cases_ = hopperCases();
  std::unique_ptr<Device> simulator_ = makeSimulator(3);
  std::unique_ptr<Module> module_;
  std::unique_ptr<Module> onGpu_;
  QCborMap recorded_ = readRecordedOutputs(kRecording);
  QCborMap fresh_;

 private slots:
  void initTestCase() {
    if (compiledHopperSource().compilerVersion < 12030)
      QSKIP("This NVRTC lacks some of Hopper's PTX.");
    auto loaded = simulator_->load(compiledHopperSource().ptx, "hopper.cu");
    QVERIFY2(loaded, loaded ? "" : qPrintable(loaded.error().message));
    module_ = std::move(*loaded);
  }

  void agreesWithTheRecording_data() { addCases(); }
  void agreesWithTheRecording() {
    QFETCH(int, index);
    const DirectOutcome outcome = simulate(cases_[index]);
    QCOMPARE(outcome.faults(), "");
    QVERIFY(!outcome.memory.isEmpty());
    QCOMPARE(digest(outcome.memory), recorded_.value(cases_[index].name).toByteArray());
  }

  void agreesWithTheGpu_data() {
    if (gpuFrom(90) == nullptr || gpuFrom(91) != nullptr) QSKIP("This machine has no Hopper GPU.");
    auto loaded = gpuFrom(90)->load(compiledHopperSource().ptx, "hopper.cu");
    QVERIFY2(loaded, loaded ? "" : qPrintable(loaded.error().message));
    onGpu_ = std::move(*loaded);
    addCases();
  }
  void agreesWithTheGpu() {
    QFETCH(int, index);
    const DirectOutcome real = runHopperCase(*gpuFrom(90), *onGpu_, cases_[index]);
    QCOMPARE(real.faults(), "");
    fresh_[cases_[index].name] = digest(real.memory);
    QCOMPARE(simulate(cases_[index]).memory, real.memory);
  }

  void raisesNothingInAnyOrderOrUnoptimised() {
    const std::unique_ptr<Device> alone = makeSimulator(1);
    const auto module = alone->load(compiledHopperSource().ptx, "hopper.cu");
    const auto unoptimised = alone->load(compiledHopperSource(true).ptx, "hopper.cu");
    QVERIFY(module && unoptimised);
    const auto everything = [](const DirectOutcome& outcome) {
      return QCborArray{outcome.memory, outcome.faults(), cbor::write(outcome.observation.profile)};
    };
    for (HopperCase form : cases_) {
      if (isProduct(form)) continue;
      const QByteArray wanted = simulate(form).memory;
      const DirectOutcome second = runHopperCase(*alone, **unoptimised, form);
      QCOMPARE(form.name + second.faults(), form.name);
      QVERIFY2(second.memory == wanted, qPrintable(form.name));
      for (form.seed = 1; form.seed < 4 && form.grid.volume() > 1; ++form.seed) {
        const DirectOutcome shuffled = simulate(form);
        QCOMPARE(form.name + shuffled.faults(), form.name);
        QVERIFY2(shuffled.memory == wanted, qPrintable(form.name));
        QVERIFY(everything(shuffled) == everything(runHopperCase(*alone, **module, form)));
      }
    }
  }

  void namesTheMistake_data() {
    QTest::addColumn<QString>("form");
    QTest::addColumn<QList<int>>("change");
    QTest::addColumn<Kind>("kind");
    QTest::addColumn<QString>("marks");
    QTest::addColumn<QString>("words");
    // `change` is the index of a number and its value. `marks` name the line, for which # stands
    // in the words, and the other line.
    const auto row = [](const char* form, const QList<int>& change, Kind kind, const char* marks,
                        const char* words) {
      QTest::addRow("%s %d=%d", form, change[0], change[1])
          << form << change << kind << marks << words;
    };
    for (const char* form : {"pipeline", "pipeline of two"}) {
      row(form, {0, 2}, Kind::Barrier, "acquires",
          "uses the mbarrier empty[0] before it is initialised");
      row(form, {0, 3}, Kind::Barrier, "acquires ends", "of its 128 arrivals");
      row(form, {0, 5}, Kind::Barrier, "expects fills",
          "expect 8,192 bytes on line #, but its copies bring 4,096");
      row(form, {0, 6}, Kind::Barrier, "expects fills",
          "expect 2,048 bytes on line #, but its copies bring 4,096");
      row(form, {0, 7}, Kind::Race, "peeks fills",
          "reads shared tiles[128] on line # before waiting for the barrier");
      row(form, {0, 8}, Kind::Race, "multiplies fills",
          "The wgmma of thread 128 of block 0 reads shared tiles[0] on line # before waiting");
      row(form, {0, 9}, Kind::Race, "early multiplies",
          "reads an accumulator on line # before waiting for the wgmma");
      row(form, {0, 10}, Kind::Race, "fills multiplies",
          "while the wgmma of thread 256 of block 0 may still be reading it");
      row(form, {0, 11}, Kind::Race, "drains stages", "with no proxy fence after it");
      row(form, {0, 12}, Kind::Race, "stages drains",
          "while the copy of thread 128 of block 0 may still be reading it");
      row(form, {0, 13}, Kind::OutOfBounds, "multiplies", "descriptor of A leads to byte 131,072");
    }
    row("pipeline", {0, 15}, Kind::Race, "multiplies fills",
        "the four warps start a wgmma together");
    row("pipeline", {0, 16}, Kind::Race, "multiplies fills", "may give up: repeat it");
    row("exchange", {0, 7}, Kind::Barrier, "counts counted",
        "more threads arrive than the 63 that it is initialised for");
    row("pipeline", {0, 17}, Kind::Race, "multiplies", "with no wgmma.fence before it");
    row("pipeline", {0, 18}, Kind::Race, "drains",
        "wait with cp.async.bulk.wait_group before the block ends");
    row("store 1d ragged", {1, 1}, Kind::Other, "adds",
        "the reduction .add, which elements of this type lack");
    row("vector atomics of any bits", {1, 1}, Kind::Misaligned, "updates",
        "4 bytes past a multiple of 8");
    row("pipeline", {0, 1}, Kind::Barrier, "waits inits",
        "perhaps before thread 0 of block 0 has initialised it");
    row("pipeline of two", {0, 1}, Kind::Barrier, "fills",
        "full[0] of block 1 before it is initialised");
    row("pipeline", {0, 4}, Kind::Race, "fills fills", "may still be filling it");
    row("pipeline of two", {0, 4}, Kind::Barrier, "expects",
        "filled again before its readers have released it");
    row("pipeline of two", {0, 14}, Kind::Race, "releases",
        "Warning: Thread 128 of block 1 arrives at the mbarrier empty[1] of block 0");
    row("exchange", {0, 1}, Kind::OutOfBounds, "sends", "rank 2, but its cluster has 2 blocks");
    row("exchange", {0, 2}, Kind::Race, "sends", "block 1, which may not have started yet");
    row("exchange", {0, 3}, Kind::Uninitialised, "receives",
        "reads shared box[9], which nothing has written");
    row("exchange", {0, 4}, Kind::OutOfBounds, "sends", "writes box[64], but the shared array box");
    row("exchange", {0, 5}, Kind::Race, "sends receives",
        "Thread 32 of block 1 writes shared box[32] of block 0");
    row("exchange", {0, 6}, Kind::Race, "fetches", "block 0 may have exited by then");
    row("grid sync", {0, 1}, Kind::Race, "publishes neighbour", "Put grid.sync() between the two");
    row("grid sync", {0, 2}, Kind::Race, "publishes neighbour", "Put grid.sync() between the two");
    row("grid sync", {0, 3}, Kind::Barrier, "syncs", "which some other block never reaches");
    row("load 2d", {0, 26}, Kind::Other, "loads",
        "uses in[0] as a tensor map, but it does not hold one");
    row("load 2d", {0, 3}, Kind::Other, "loads", "3 coordinates for a tensor map of 2 dimensions");
    row("load 2d", {1, 0}, Kind::Barrier, "loads", "expect no bytes, but its copies bring 512");
    row("load 2d", {2, 16}, Kind::Misaligned, "loads", "16 bytes past a multiple of 128");
    row("load 2d", {2, 50048}, Kind::OutOfBounds, "loads",
        "the launch gives dynamic shared memory");
    row("load 2d", {3, 1}, Kind::Misaligned, "loads", "element 1 of the innermost dimension");
    row("store 2d", {4, -1}, Kind::OutOfBounds, "stores", "Only loads may start before a tensor");
    row("store 2d", {2, 4096}, Kind::Uninitialised, "stores",
        "reads shared pool[1024], which nothing has written");
  }
  void namesTheMistake() {
    QFETCH(QString, form);
    QFETCH(QList<int>, change);
    QFETCH(QString, marks);
    QFETCH(QString, words);
    HopperCase wrong = hopperCase(form);
    wrong.numbers[change[0]] = change[1];
    const DirectOutcome outcome = simulate(wrong);
    QVERIFY(!outcome.observation.faults.isEmpty());
    const Fault& first = outcome.observation.faults.first();
    VERIFY_CONTAINS((first.warning ? "Warning: " : "") + first.message,
                    words.replace('#', QString::number(first.line.value_or(0))));
    QTEST(first.kind, "kind");
    QCOMPARE(first.line.value_or(0), lineMarked(marks.section(' ', 0, 0)));
    QCOMPARE(first.otherLine.value_or(0), lineMarked(marks.section(' ', 1)));
  }

  void namesTheCallerOfAWrapper() {
    VERIFY_CONTAINS(simulate({.symbol = "wrapped", .threads = 1, .numbers = {16}}).faults(),
                    QString("expect 16 bytes on line %1 (called from line %2)")
                        .arg(lineMarked("wrapped"))
                        .arg(lineMarked("wraps")));
  }

  void asksForACooperativeLaunch() {
    HopperCase plain = hopperCase("grid sync");
    plain.cooperative = false;
    VERIFY_CONTAINS(simulate(plain).faults(), "End the launch line with the word: cooperative");
  }

  void hasHoppersLimits() {
    const KernelLimits limits = module_->kernel("distributed_memory").value_or(KernelLimits());
    QVERIFY(limits.requiredCluster == (Extent{4, 1, 1}));
    QCOMPARE(limits.blocksPerCluster, 16);
    QCOMPARE(limits.sharedBytesPerBlock, 227 * 1024);
    QCOMPARE(module_->residentBlocks({module_.get(), "grid_sync", {}, {256, 1, 1}}).value_or(0),
             132 * 8);
  }

  void countsTheSectorsOfCopies() {
    const Counts total =
        simulate(hopperCase("pipeline")).observation.profile.value_or(Profile()).total;
    QCOMPARE(total.count(Counter::GlobalLoadSectors), 2 * 6 * 4096 / 32);
    QCOMPARE(total.count(Counter::GlobalStoreSectors), 2 * 4 * 2048 / 32);
  }

  void followsAWarpOfACluster() {
    runHopperCase(
        *simulator_, *module_, hopperCase("pipeline of two"),
        [&](const Workload& work, DeviceSpan out) {
          const auto& module = static_cast<const sim::SimModule&>(*module_);
          const sim::SourceMap map(module.program(), "hopper.cu");
          sim::Replay replay(module.memory(),
                             {{work.launches().first(),
                               {},
                               &map,
                               std::make_shared<sim::MemoryImage>(module.memory(), nullptr)}},
                             60);
          sim::DebugSession session(replay, &replay);
          const DebugView wait = session
                                     .answer({{0, 3, 4},
                                              {.kind = DebugMove::Kind::ToLine,
                                               .line = {"hopper.cu", lineMarked("waits")}}})
                                     .value();
          QVERIFY(wait.step.line == lineMarked("waits") && wait.step.barrier && !wait.isFault);
          const DebugView last = session.answer({{0, 3, 4, wait.stepCount}}).value();
          QVERIFY(last.step.sharedWritten.count('\1') >= 8192);
          const DebugPlace writer = session
                                        .answer({.move = {DebugMove::Kind::ToWriter}},
                                                {"out", {out.address + 4ULL * (3 * 2048 + 600), 4}})
                                        .value()
                                        .place;
          QVERIFY(writer.block == 3 && writer.warp == 8 && writer.lane == 0);
        });
  }

  void cleanupTestCase() {
    onGpu_.reset();
    writeRecording(kRecording, fresh_);
  }
};

KERNELPAD_SUITE(HopperTest)

}  // namespace kernelpad::test

#include "hopper_test.moc"
