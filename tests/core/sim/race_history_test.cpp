#include <QTest>

#include <random>

#include "core/base/cbor.h"
#include "core/engine/compile/compiler.h"
#include "core/engine/sim/checks/vector_clock.h"
#include "core/engine/sim/sim_device.h"
#include "tests/core/sim/direct_run.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// The race check's compact records, against plain ones that keep everything.
class RaceHistoryTest : public QObject {
  Q_OBJECT

  static constexpr int kBlocks = 12;
  static constexpr int kThreads = 64;
  static constexpr int kRounds = 3;
  static constexpr int kBlockBytes = 2048;

  /// Each thread makes the access that the input gives it for each round, with a barrier after it.
  static constexpr const char* kScripted = R"(
template <class T> __device__ void touch(char* at, bool writes, int value) {
  union { T whole; char bytes[sizeof(T)]; } each;
  for (char& byte : each.bytes) byte = value;
  if (writes) *(T*)at = each.whole;
  else if (*(T*)at == 77) __trap();
}
extern "C" __global__ void scripted(const int4* script, char* memory) {
  for (int round = 0; round < 3; ++round) {
    int4 step = script[(round * gridDim.x + blockIdx.x) * 64 + threadIdx.x];
    if (step.x == 1) touch<char>(memory + step.y, step.z, step.w);
    if (step.x == 2) touch<short>(memory + step.y, step.z, step.w);
    if (step.x == 4) touch<int>(memory + step.y, step.z, step.w);
    if (step.x == 8) touch<long long>(memory + step.y, step.z, step.w);
    __syncthreads();
  }
})";

  /// As the kernel reads it. With no bytes, the thread does nothing.
  struct Deed {
    int bytes = 0;
    int offset = 0;
    int writes = 0;
    int value = 0;
  };

  /// Blocks keep to their own bytes, in runs and scattered, but for a stray thread or two.
  static std::vector<Deed> script(std::mt19937& random) {
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    std::vector<Deed> deeds;
    for (int turn = 0; turn < kRounds * kBlocks; ++turn) {
      const int bytes = 1 << below(4);
      const int first = turn % kBlocks * kBlockBytes + below(3) * 8;
      const int stride = bytes << below(2);
      const int flip = below(3) == 0 ? below(kThreads) : 0;
      const int writes = below(2);
      const int active = below(2) == 0 ? kThreads : below(kThreads);
      for (int thread = 0; thread < kThreads; ++thread)
        deeds.push_back({thread < active ? bytes : 0, first + (thread ^ flip) * stride, writes,
                         1 + turn / kBlocks});
    }
    // A value of its own keeps a stray store from being excused as the same.
    for (int strays = below(3); strays > 0; --strays) {
      const int bytes = 1 << below(4);
      deeds[below(static_cast<int>(deeds.size()))] = {
          bytes, below(kBlocks) * kBlockBytes + below(160 / bytes) * bytes, below(2), 50 + strays};
    }
    return deeds;
  }

  static bool hasRace(const std::vector<Deed>& deeds) {
    std::multimap<int, int> users;
    for (int index = 0; index < std::ssize(deeds); ++index) {
      const Deed& deed = deeds[index];
      for (int byte = deed.offset; byte < deed.offset + deed.bytes; ++byte) {
        for (auto [at, end] = users.equal_range(byte); at != end; ++at) {
          const int turn = index / kThreads;
          const int otherTurn = at->second / kThreads;
          const bool ordered = turn != otherTurn && turn % kBlocks == otherTurn % kBlocks;
          if (!ordered && deed.writes + deeds[at->second].writes > 0) return true;
        }
        users.emplace(byte, index);
      }
    }
    return false;
  }

 private slots:
  void findsJustTheRacesThatAFullSearchDoes() {
    const QByteArray ptx =
        Compiler().compile({.name = "a.cu", .text = kScripted, .target = "compute_80"}).ptx;
    const std::unique_ptr<Device> alone = makeSimulator(1);
    const std::unique_ptr<Device> many = makeSimulator(3);
    const auto onAlone = alone->load(ptx, "a.cu").value();
    const auto onMany = many->load(ptx, "a.cu").value();
    std::mt19937 random(1);
    int racy = 0;
    constexpr int kTrials = 200;
    for (int trial = 0; trial < kTrials; ++trial) {
      const std::vector<Deed> deeds = script(random);
      const DirectLaunch launch{"scripted",
                                {kBlocks},
                                {kThreads},
                                0,
                                QByteArray(reinterpret_cast<const char*>(deeds.data()),
                                           static_cast<qsizetype>(deeds.size() * sizeof(Deed))),
                                qint64{kBlocks} * kBlockBytes};
      const DirectOutcome first = launchOn(*alone, *onAlone, launch);
      const DirectOutcome second = launchOn(*many, *onMany, launch);
      const bool expected = hasRace(deeds);
      QVERIFY2(first.faults().isEmpty() != expected,
               qPrintable(QString("Trial %1: %2").arg(trial).arg(first.faults())));
      QCOMPARE(cbor::write(second.observation.faults), cbor::write(first.observation.faults));
      QCOMPARE(second.memory, first.memory);
      racy += expected ? 1 : 0;
    }
    QVERIFY(racy > kTrials / 5 && racy < kTrials * 4 / 5);
  }

  void joinsClocksAsMapsWould() {
    std::mt19937_64 random(1);
    std::array<sim::VectorClock, 8> clocks;
    std::array<std::map<sim::u64, sim::u32>, 8> maps;
    std::vector<sim::u64> keys(40);
    for (sim::u64& key : keys) key = random() >> (26 + random() % 38);
    for (int step = 0; step < 3000; ++step) {
      const size_t to = random() % clocks.size();
      const size_t from = random() % clocks.size();
      if (random() % 3 != 0) {
        const sim::u64 key = keys[random() % keys.size()];
        const auto time = static_cast<sim::u32>(random() % 1000);
        clocks[from] = {key, time};
        maps[from] = {{key, time}};
      }
      clocks[to].join(clocks[from]);
      for (const auto& [key, time] : maps[from]) maps[to][key] = std::max(maps[to][key], time);
      for (const sim::u64 key : keys)
        QCOMPARE(clocks[to].at(key), maps[to].contains(key) ? maps[to][key] : 0);
    }
  }
};

KERNELPAD_SUITE(RaceHistoryTest)

}  // namespace kernelpad::test

#include "race_history_test.moc"
