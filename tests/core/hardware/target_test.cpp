#include "core/hardware/toolchain.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class TargetTest : public QObject {
  Q_OBJECT

  const CompilerInfo v13_{{"", 13020}, {75, 80, 86, 90, 100, 120}};
  const CompilerInfo v12_{{"", 12040}, {50, 61, 75, 80, 86, 90}};
  const CompilerInfo v11_{{"", 11080}, {35, 50, 61, 75, 80, 86, 90}};

  /// Such as "12.4 sm_90 cubin", or the problem.
  static QString choice(const QList<CompilerInfo>& compilers, int capability, int driver,
                        const QString& wanted = {}) {
    const DeviceInfo gpu{.name = "GPU", .capability = capability, .driverVersion = driver};
    const auto chosen = chooseToolchain(
        compilers, wanted.isEmpty() ? std::nullopt : std::optional(*parseTarget(wanted)), gpu);
    if (!chosen) return chosen.error().message + chosen.error().remedy;
    const auto image = imageFor(compilers[chosen->compiler], chosen->target, gpu);
    const QString kind = image == ImageKind::Cubin ? "cubin" : "ptx";
    return QStringList{versionText(compilers[chosen->compiler].library.version),
                       chosen->target.name(), image ? kind : "unrunnable"}
        .join(' ');
  }

 private slots:
  void prefersTheNewestCompilerThatTheDriverTakes() {
    QCOMPARE(choice({v13_, v12_, v11_}, 90, 13000), "13.2 sm_90 cubin");
    QCOMPARE(choice({v13_, v12_, v11_}, 90, 12020), "12.4 sm_90 cubin");
    QCOMPARE(choice({v13_, v12_, v11_}, 61, 13000), "12.4 sm_61 cubin");
    QCOMPARE(choice({v13_, v12_, v11_}, 35, 11040), "11.8 sm_35 cubin");
  }

  void servesAGpuNewerThanEveryCompiler() {
    QCOMPARE(choice({v13_, v12_}, 130, 14000), "13.2 compute_120 ptx");
    QCOMPARE(choice({v12_}, 120, 12080), "12.4 compute_90 ptx");
    QCOMPARE(choice({v13_}, 121, 13000), "13.2 sm_120 cubin");
  }

  void saysWhichCompilerToGet() {
    VERIFY_CONTAINS(choice({v13_}, 61, 13000), "nvidia-cuda-nvrtc-cu12");
    VERIFY_CONTAINS(choice({v13_}, 90, 12060), "nvidia-cuda-nvrtc-cu12==12.6.*");
  }

  void compilesAWantedTargetWhetherOrNotItRuns() {
    QCOMPARE(choice({v13_, v12_}, 90, 13000, "sm_90a"), "13.2 sm_90a cubin");
    QCOMPARE(choice({v13_, v12_}, 90, 13000, "8.0"), "12.4 sm_80 ptx");
    QCOMPARE(choice({v13_}, 100, 13020, "sm_90a"), "13.2 sm_90a unrunnable");
    QCOMPARE(choice({v13_}, 90, 13020, "100"), "13.2 sm_100 unrunnable");
    VERIFY_CONTAINS(choice({v11_}, 90, 13000, "sm_90a"), "No NVRTC on this machine targets sm_90a");
    QVERIFY(!parseTarget("hopper"));
  }
};

KERNELPAD_SUITE(TargetTest)

}  // namespace kernelpad

#include "target_test.moc"
