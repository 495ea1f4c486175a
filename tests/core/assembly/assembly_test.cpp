#include <QRegularExpression>
#include <QTest>

#include "core/assembly/difference.h"
#include "core/assembly/opcodes.h"
#include "core/engine/compile/compiler.h"
#include "core/engine/compile/disassembler.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class AssemblyTest : public QObject {
  Q_OBJECT

  static constexpr const char* kName = "/no such földer/a.cu";
  static constexpr const char* kSource = R"(#include <cuda_fp16.h>
__device__ __noinline__ float third(float x) { return x / 3.0f; }
__global__ void k(float* x, half* h, int n) {
  float v[64];
  for (int j = 0; j < n; ++j) v[j] = x[j];
  x[0] = third(v[n / 2]);
  atomicAdd(x + 1, __half2float(*h));
})";

  static QList<int> linesOf(const Listing& listing, const QString& opcode) {
    QList<int> lines;
    for (const AssemblyLine& line : listing.lines) {
      if (line.opcode.startsWith(opcode) && !lines.contains(line.sourceLine.value_or(0)))
        lines.append(line.sourceLine.value_or(0));
    }
    return lines;
  }

  static QString textOf(const Listing& listing) {
    QString text;
    for (const AssemblyLine& line : listing.lines) text += line.text.simplified() + '\n';
    return text;
  }

  static QList<AssemblyLine> linesFrom(const QString& letters) {
    QList<AssemblyLine> lines;
    for (const QChar letter : letters) lines.append({letter});
    return lines;
  }

  Compiler compiler_;

 private slots:
  void listsPtxWithoutNoise() {
    const QList<Listing> listings =
        readPtx(compiler_.compile({.name = kName, .text = kSource, .target = "sm_80"}).ptx, kName);
    QCOMPARE(listings.size(), 2);
    QVERIFY(listings[0].name == "third" && !listings[0].kernel && listings[1].name == "k");
    QCOMPARE(linesOf(listings[1], "st.local"), QList{5});
    QCOMPARE(linesOf(listings[1], "atom"), QList{7});
    const QString text = textOf(listings[1]);
    for (const char* part : {"[param_0]", "call.uni (retval0), third, (param0)\n", "cvt.f32.f16"})
      VERIFY_CONTAINS(text, part);
    for (const char* noise : {".reg", ".loc ", "//", "_Z", ";"})
      QVERIFY2(!text.contains(noise), noise);
  }

  void knowsNoLineZero() {
    const QByteArray ptx =
        ".entry k(\n)\n{\n\t.loc\t1 4 1\n\tadd;\n\t.loc\t1 0 1\n\tret;\n}\n\t.file\t1 \"a.cu\"\n";
    const QList<AssemblyLine> lines = readPtx(ptx, "a.cu").first().lines;
    QVERIFY(lines.size() == 2 && lines[0].sourceLine == 4 && !lines[1].sourceLine);
  }

  void listsSassWithItsLines() {
    if (compiler_.survey().nvdisasm.isEmpty()) QSKIP("This machine has no nvdisasm.");
    const QByteArray cubin =
        compiler_.compile({.name = kName, .text = kSource, .target = "sm_80"}).cubin;
    const Listing listing = readSass(disassemble(cubin, 80, true).value(), kName).value(0);
    QCOMPARE(linesOf(listing, "STL"), QList{5});
    QCOMPARE(linesOf(listing, "RED"), QList{7});
    QVERIFY(listing.lines.last().opcode.startsWith("RET"));
    VERIFY_CONTAINS(textOf(listing), "\nthird:\n");
    for (const GroupCount& each : mixOf(listing, AssemblyLanguage::Sass))
      QVERIFY(each.group != "Other");
  }

  /// ptxas 13.0 converts a half where it should take its low byte, which would spoil the reference.
  void wantedStructsKeepTheBitsOfTheirHalves() {
    if (compiler_.survey().nvdisasm.isEmpty()) QSKIP("This machine has no nvdisasm.");
    CompileRequest request{.name = "a.cu",
                           .text = R"(#include <cuda_fp16.h>
      struct Empty {};
      struct Item : Empty { bool ok; half h[2]; char last; };
      __device__ Item item(int i) { Item made{}; made.h[0] = i; made.h[1] = i + 1; return made; }
      //> buffer Item items[8]
      //> launch k<<<1, 1>>>()
      //> expect items = item(i)
      __global__ void k() {})",
                           .goal = CompileGoal::Program};
    request.device.capability = 90;
    request.device.driverVersion = 99000;
    const QString sass =
        disassemble(compiler_.compile(request).program.value().harness, 90, false).value();
    QVERIFY(sass.contains("I2F") && !sass.contains("F2I.U8"));
  }

  void groupsOpcodes() {
    const auto group = [](const char* opcode) {
      return factsOf(opcode,
                     QChar::isUpper(opcode[0]) ? AssemblyLanguage::Sass : AssemblyLanguage::Ptx)
          .group;
    };
    QCOMPARE(QStringList({group("fma.rn.f64"), group("add.s32"), group("ld.global.nc.f32"),
                          group("st.local.u8"), group("IMAD.MOV.U32"), group("IMAD.WIDE"),
                          group("NEWOP")})
                 .join(','),
             "FP64,Integer,Global memory,Local memory,Move,Integer,Other");
    const QList<GroupCount> mix = mixOf(
        {.lines = {{"", "LDG.E"}, {"L:"}, {"", "FADD"}, {"", "FFMA"}}}, AssemblyLanguage::Sass);
    QVERIFY(mix.size() == 2 && mix[0].group == "FP32" && mix[0].instructions == 2);
  }

  void comparesWithTheFewestChanges() {
    QCOMPARE(compare({{"FADD R1, R2.reuse"}}, {{"FADD R7, R3"}})->size(), 1);
    QCOMPARE(compare(linesFrom("abcabba"), linesFrom("cbabac"))->size(), 9);
    QVERIFY(!compare(linesFrom(QString(kMostChangedLines, 'a')), linesFrom("b")));
    QCOMPARE(test::checkOnJoinedTexts(
                 {"a", "b", "c", "|"},
                 [](const QByteArray& text) {
                   const QString letters = QString(text).remove(QRegularExpression("[^abc|]"));
                   const QList<ComparedLine> lines = compare(linesFrom(letters.section('|', 0, 0)),
                                                             linesFrom(letters.section('|', 1)))
                                                         .value();
                   QString before;
                   QString after;
                   for (const auto& [line, change] : lines) {
                     if (change != ComparedLine::Change::Added) before += line.text;
                     if (change != ComparedLine::Change::Removed) after += line.text;
                   }
                   return before == letters.section('|', 0, 0) && after == letters.section('|', 1);
                 }),
             "");
  }

  void readsAnyText() {
    const QByteArrayList pieces =
        QByteArray(
            "\n.entry k(\n)\n{\n|\n}\n|{|}|;|@%p |add |L:|\n\t.loc\t1 2 3\n|\n\t.section "
            ".text.k,\n|\n /*00*/ |BRA |NOP|\n.L_x_1:\n|\n\t//## File \"a\", line 1\n|_Z")
            .split('|');
    QCOMPARE(test::checkOnJoinedTexts(pieces,
                                      [](const QByteArray& text) {
                                        return readPtx(text, "a").size() <= text.count(".entry") &&
                                               readSass(text, "a").size() <= text.count(".section");
                                      }),
             "");
  }
};

KERNELPAD_SUITE(AssemblyTest)

}  // namespace kernelpad

#include "assembly_test.moc"
