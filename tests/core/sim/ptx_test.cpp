#include <QTest>

#include <random>

#include "core/engine/compile/compiler.h"
#include "core/engine/device/own_launch.h"
#include "core/engine/sim/ptx/annotations.h"
#include "core/engine/sim/ptx/parser.h"
#include "core/engine/sim/sim_device.h"
#include "tests/core/sim/direct_run.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Reading PTX, which inline assembly lets users write as they please.
class PtxTest : public QObject {
  Q_OBJECT

  static QByteArray moduleWith(const QByteArray& body) {
    return ".version 7.8\n.target sm_80\n.address_size 64\n.entry k(.param .u64 in, .param .u64 "
           "out) {\n"
           ".reg .b32 %r<4>; .reg .b64 %rd<2>; .reg .pred %p; .shared .align 4 .b8 s[8];\n"
           "ld.param.u64 %rd1, [out];\n" +
           body + "\n}";
  }

  DirectOutcome run(const QByteArray& ptx) {
    const auto module = simulator_->load(ptx, "a.cu");
    if (!module) return {.observation = {.faults = {module.error()}}};
    return launchOn(*simulator_, **module, {"k", {}, {2}, 0, "four", 8});
  }

  std::unique_ptr<Device> simulator_ = makeSimulator(1);

 private slots:
  void readsEachFormOfLiteralAndScope() {
    const DirectOutcome outcome = run(moduleWith(R"(
mov.b32 %r1, 0x10; add.s32 %r1, %r1, 010; /* octal */ add.s32 %r1, %r1, -0b11; // 21
{ .reg .b32 %r1; mov.b32 %r1, 99U; }
add.f32 %r2, 0f3F800000, 2.5e-1;
st.volatile.global.v2.b32 [%rd1 + 0], {%r1, %r2};)"));
    QCOMPARE(outcome.faults(), "");
    QCOMPARE(outcome.memory, bytesOf(21) + bytesOf(1.25F));
  }

  void refusesWhatItDoesNotKnowByName() {
    VERIFY_CONTAINS(run(moduleWith("add.sideways.s32 %r1, %r1, 1;")).faults(), "add.sideways.s32");
    VERIFY_CONTAINS(run(moduleWith("ld.global.mystery.b32 %r1, [%rd1];")).faults(),
                    "ld.global.mystery.b32");
    VERIFY_CONTAINS(run(moduleWith("mov.b32 %r1, %pm0;")).faults(), "%pm0");
    VERIFY_CONTAINS(run("not PTX").faults(), "cannot read the PTX");
  }

  void readsTheAnnotationsThatItWrites() {
    const sim::ptx::Annotations written{
        true, true, true, {{"_Z1kv", {112, 16, 48}}}, {{3, "größe"}, {4, ""}}, {{5, "a", "-1"}}};
    const std::string text = moduleWith("").toStdString() + writeAnnotations(written);
    QVERIFY(readAnnotations(sim::ptx::parse(text)) == written);
  }

  void damagedDebugInformationGivesAResultOrAReason() {
    const QByteArray ptx =
        Compiler()
            .compile({.name = "a.cu",
                      .text = R"(extern "C" __global__ void k(int* in, int* out) {
  int a[2], sum;
  for (int j = 0; j < 2; ++j) sum += a[j] = j;
  *out = sum + a[1]; })",
                      .target = "compute_80",
                      .secondPass = true})
            .ptx;
    VERIFY_CONTAINS(run(ptx).faults(), "reads sum before it is set");
    const QByteArrayList lines = ptx.split('\n');
    std::mt19937 random(1);
    int refused = 0;
    for (int attempt = 0; attempt < 400; ++attempt) {
      QByteArrayList damaged = lines;
      for (int changes = 0; changes < 2;) {
        QByteArray& line = damaged[static_cast<qsizetype>(random() % damaged.size())];
        if (!line.trimmed().startsWith(".b")) continue;
        line = line.trimmed().left(4).trimmed().split(' ')[0] + ' ' +
               QByteArray::number(random() % 256);
        ++changes;
      }
      const DirectOutcome outcome = run(damaged.join('\n'));
      QVERIFY(!outcome.faults().isEmpty());
      if (outcome.faults().contains("debug information is damaged")) ++refused;
    }
    QVERIFY(refused > 0);
  }

  void anyTextGivesAResultOrAReason() {
    const QByteArrayList pieces =
        QByteArray(
            "add.s32 %r1, %r2, |ld.global.b32 %r1, |st.shared.b32 |mov.b64 %rd0, |cvt.rn.f32.s32 "
            "%r1, |bar.sync |"
            "shfl.sync.idx.b32 %r1, %r1, 0, 31, |@%p |ret;|%r1;|1;|[%rd1];|[s+4], 1;|[s+8], "
            "1;|{%r1, %r2};|s;|%r1|, |;|{|}|"
            "(|)|[|]|-|0f7F|L:|.reg .b8 q<3>;|.local .b8 a[|99999999999999|.loc 1 2 "
            "3\n|.v4|\"|/*|call |.param .b32 z;")
            .split('|');
    QCOMPARE(checkOnJoinedTexts(pieces,
                                [this](const QByteArray& text) {
                                  const DirectOutcome outcome = run(moduleWith(text));
                                  return outcome.observation.profile.has_value() ||
                                         !outcome.faults().isEmpty();
                                }),
             "");
  }
};

KERNELPAD_SUITE(PtxTest)

}  // namespace kernelpad::test

#include "ptx_test.moc"
