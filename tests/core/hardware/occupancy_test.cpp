#include <cuda.h>
#include <cuda_occupancy.h>

#include "core/analysis/launch_occupancy.h"
#include "core/hardware/ceilings.h"
#include "core/hardware/sim_info.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// The architecture table and the occupancy calculator, against NVIDIA's own header.
class OccupancyTest : public QObject {
  Q_OBJECT

  static cudaOccDeviceProp propertiesOf(const Architecture& row) {
    cudaOccDeviceProp properties;
    properties.computeMajor = row.capability / 10;
    properties.computeMinor = row.capability % 10;
    properties.maxThreadsPerBlock = 1024;
    properties.maxThreadsPerMultiprocessor = static_cast<int>(*row.threadsPerSm);
    properties.regsPerBlock = static_cast<int>(*row.registersPerBlock);
    properties.regsPerMultiprocessor = static_cast<int>(*row.registersPerSm);
    properties.warpSize = 32;
    properties.sharedMemPerBlock = 48 << 10;
    properties.sharedMemPerMultiprocessor = *row.sharedBytesPerSm;
    properties.numSms = 1;
    properties.sharedMemPerBlockOptin = *row.sharedBytesPerBlock;
    properties.reservedSharedMemPerBlock = *row.reservedSharedBytes;
    return properties;
  }

  static cudaOccFuncAttributes attributesOf(const BlockNeeds& needs) {
    cudaOccFuncAttributes attributes;
    attributes.maxThreadsPerBlock = 1024;
    attributes.numRegs = static_cast<int>(needs.registersPerThread);
    attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    attributes.maxDynamicSharedSizeBytes = needs.sharedBytes;
    attributes.numBlockBarriers = static_cast<int>(needs.barriers);
    return attributes;
  }

  /// Absent if the header does not know the architecture.
  static std::optional<cudaOccResult> headersAnswer(const Architecture& row,
                                                    const BlockNeeds& needs) {
    const cudaOccDeviceProp properties = propertiesOf(row);
    const cudaOccFuncAttributes attributes = attributesOf(needs);
    const cudaOccDeviceState state;
    cudaOccResult result{};
    const cudaOccError error =
        cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state,
                                                static_cast<int>(needs.threads), needs.sharedBytes);
    return error == CUDA_OCC_SUCCESS ? std::optional(result) : std::nullopt;
  }

  static bool agrees(const Architecture& row, const BlockNeeds& needs) {
    constexpr unsigned kBits[] = {OCC_LIMIT_WARPS, OCC_LIMIT_REGISTERS, OCC_LIMIT_SHARED_MEMORY,
                                  OCC_LIMIT_BLOCKS};
    const Occupancy ours = occupancyOn(row, needs).value();
    const cudaOccResult theirs = headersAnswer(row, needs).value();
    unsigned limits = 0;
    for (const Resource resource : ours.limitedBy)
      limits |= resource == Resource::Barriers ? 0 : kBits[static_cast<int>(resource)];
    // The header names its other limits before it has counted barriers.
    return ours.blocksPerSm == theirs.activeBlocksPerMultiprocessor &&
           (needs.barriers > 1 || limits == (theirs.limitingFactors & 15));
  }

 private slots:
  void equalsTheHeader_data() {
    QTest::addColumn<int>("capability");
    for (const Architecture& row : architectures()) {
      if (occupancyOn(row, {})) QTest::addRow("sm_%d", row.capability) << row.capability;
    }
  }

  void equalsTheHeader() {
    QFETCH(int, capability);
    const Architecture row = architectureFor(capability);
    if (!headersAnswer(row, {})) QSKIP("This cuda_occupancy.h does not know the architecture.");
    if (CUDA_VERSION < 13050 && (capability == 103 || capability == 107))
      QSKIP("Before CUDA 13.5, cuda_occupancy.h may answer as it does for 10.0.");
    const auto check = [&](const BlockNeeds& needs) {
      if (!QTest::currentTestFailed() && !agrees(row, needs))
        QTest::qFail(qPrintable(phrases::needs(needs)), __FILE__, __LINE__);
    };
    for (qint64 threads = 1; threads <= 1056; threads += threads % 32 == 0 ? 1 : 31) {
      for (qint64 registers = 0; registers <= *row.registersPerThread; ++registers) {
        for (const qint64 shared : {0, 1000, 12'288, 49'152})
          check({threads, registers, shared, 1});
      }
      for (qint64 shared = 0; shared < *row.sharedBytesPerBlock + 512;
           shared += shared % 128 == 0 ? 1 : 127)
        check({threads, 24, shared, 0});
      for (qint64 barriers = 2; barriers <= 16; ++barriers) check({threads, 24, 0, barriers});
    }
  }

  void suggestsTheHeadersBlockSize() {
    for (const int capability : {35, 60, 75, 86, 90}) {
      const Architecture row = architectureFor(capability);
      for (qint64 registers = 1; registers <= 255; ++registers) {
        const BlockNeeds needs{0, registers, registers * 97};
        const cudaOccDeviceProp properties = propertiesOf(row);
        const cudaOccFuncAttributes attributes = attributesOf(needs);
        const cudaOccDeviceState state;
        int grid = 0;
        int threads = 0;
        cudaOccMaxPotentialOccupancyBlockSize(&grid, &threads, &properties, &attributes, &state,
                                              static_cast<size_t>(needs.sharedBytes));
        QCOMPARE(bestBlockSize(row, needs).value_or(0), threads);
      }
    }
  }

  void neverGuessesFromANeighbour() {
    QCOMPARE(architectures().size(), 26);
    QCOMPARE(architectureFor(103).fp64Lanes, 2);
    for (const int capability : {130, 91, 32})
      QVERIFY(!occupancyOn(architectureFor(capability), {}));
    QVERIFY(!architectureFor(91).known && !architectureFor(91).warpsPerSm);
  }

  void hasTheFiguresOfTheNewestHeader() {
    const auto blocks = [](int capability, const BlockNeeds& needs) {
      return occupancyOn(architectureFor(capability), needs).value().blocksPerSm;
    };
    QCOMPARE(blocks(100, {32, 24, 0, 4}), 16);
    QCOMPARE(blocks(103, {32, 24, 0, 4}), 8);
    QCOMPARE(blocks(107, {32, 24, 0, 4}), 4);
    QCOMPARE(blocks(107, {32, 24, 0, 1}), 16);
    QCOMPARE(blocks(107, {128, 100, 0, 1}), 4);
  }

  void theTableHasTheLastWordOnFp64() {
    DeviceInfo gpu{
        .capability = 86, .multiprocessors = 82, .attributes = QList<std::optional<qint64>>(120)};
    gpu.attributes[static_cast<int>(Attribute::ClockKilohertz)] = 1'695'000;
    gpu.attributes[static_cast<int>(Attribute::SingleToDoubleRatio)] = 32;
    QCOMPARE(architectureOf(gpu).fp64Lanes, 2);
    QCOMPARE(peaksOf(gpu, {}).fp64, 2 * 2 * 82 * 1.695e9);
    for (const int capability : {35, 72, 130}) {
      gpu.capability = capability;
      QCOMPARE(singleToDoubleRatioOf(gpu), 32);
    }
  }

  void theDriversAnswerWins() {
    DeviceInfo gpu{
        .name = "Odd", .capability = 86, .attributes = QList<std::optional<qint64>>(120)};
    gpu.attributes[static_cast<int>(Attribute::ThreadsPerSm)] = 1024;
    QCOMPARE(architectureOf(gpu).warpsPerSm, 32);
    QCOMPARE(architectureOf(gpu).blocksPerSm, 16);
    gpu.capability = 130;
    const Architecture added = architecturesWith({gpu}).last();
    QVERIFY(added.capability == 130 && added.warpsPerSm == 32 && !added.known && !added.fp32Lanes);
  }

  void followsEachLaunchWithoutRunningIt() {
    Lab lab("sim");
    const QList<LaunchOccupancy> launches = occupanciesOf(lab.compile(R"(
      //> let side = min(8, 9)
      //> launch k<<<4, dim3(side, side), 40 << 10>>>()
      //> launch bounded<<<1, 256>>>()
      __global__ void k() { assert(false); }
      __global__ void __launch_bounds__(128) bounded() {}
      __global__ void unused() {})"),
                                                          lab.device);
    QCOMPARE(launches.size(), 3);
    QCOMPARE(launches[0].needs.threads, 64);
    QCOMPARE(launches[0].occupancy->blocksPerSm, 4);
    QCOMPARE(launches[0].occupancy->limitedBy, QList{Resource::SharedMemory});
    QVERIFY(!launches[1].occupancy && launches[1].suggestedThreads == 128);
    QVERIFY(!launches[2].launch && launches[2].occupancy);
  }

  void leavesALaunchUnknownThatOnlyARunCanSize() {
    Lab lab("sim");
    for (const char* line :
         {"//> buffer int size[1] = 64", "__device__ int size[1];\n//> fill size = 64"}) {
      const Compilation compilation = lab.compile(
          QString(line) + "\n//> launch k<<<1, size[0] + 32>>>()\n__global__ void k() {}");
      QVERIFY(compilation.ok() && compilation.launches.isEmpty());
    }
  }
};

KERNELPAD_SUITE(OccupancyTest)

}  // namespace kernelpad::test

#include "occupancy_test.moc"
