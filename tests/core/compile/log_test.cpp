#include "core/assembly/ptx_outline.h"
#include "core/assembly/symbols.h"
#include "core/engine/compile/compiler_log.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class LogTest : public QObject {
  Q_OBJECT

 private slots:
  void takesNoSourceLineForAMessage() {
    const QList<LogEntry> entries = parseLog(
        "/a (1)/b.cu(3): warning #177-D: unused\n  x.cu(9): error: in a string\n     ^\n"
        "          detected during instantiation of \"f\" at line 7 of c.h\n\n1 error detected in "
        "the compilation.\n");
    QCOMPARE(entries.size(), 1);
    QCOMPARE(entries[0].place->file, "/a (1)/b.cu");
    QCOMPARE(entries[0].severity, Diagnostic::Severity::Warning);
    QCOMPARE(entries[0].caret, 3);
    QCOMPARE(entries[0].chain[0].file, "c.h");
  }

  void countsTheStackOfCalledFunctions() {
    const auto resources = parseResources(
        "ptxas info    : Function properties for k\nptxas         .     8 bytes stack frame, 4 "
        "bytes spill stores, 12 bytes spill loads\n"
        "ptxas info    : Used 24 registers, used 1 barriers, 64 bytes cumulative stack size, 128 "
        "bytes smem\n");
    QCOMPARE(resources["k"].fields(), std::tuple(24, 128, 64, 4, 12, 1));
  }

  void demanglesKernels() {
    const Signature signature = demangleFunction("_ZN2ns3addIfLi4EEEvPKT_PFiiE");
    QCOMPARE(signature.name, "ns::add<float, 4>");
    QCOMPARE(signature.bareName, "add");
    QCOMPARE(*signature.parameterTypes, QStringList({"const float*", "int (*)(int)"}));
    QCOMPARE(demangleFunction("f").name, "f");
  }

  void anyLogOrPtxIsReadWithinBounds() {
    const QByteArrayList pieces =
        QByteArray(
            "a.cu(1): error: x|ptxas error   : |ptxas application ptx input, line 9; fatal : |\n|  "
            "^|^|  |\t| at line 3|): here|_Z1k|"
            "\n.entry k(|\n\t.loc\t1 2 3|, inlined_at 1 4 5|\n\t.param .u64 k_param_0|.file 1 "
            "\"a.cu\"|\\30|\\|\"|\n}")
            .split('|');
    QCOMPARE(test::checkOnJoinedTexts(pieces,
                                      [](const QByteArray& text) {
                                        const qsizetype lines = text.count('\n') + 1;
                                        const QList<LogEntry> entries = parseLog(text);
                                        return entries.size() <= lines &&
                                               PtxOutline(text, "a.cu").entries().size() <= lines &&
                                               std::ranges::all_of(
                                                   entries, [](const LogEntry& entry) {
                                                     return entry.caret.value_or(0) >= 0;
                                                   });
                                      }),
             "");
  }
};

KERNELPAD_SUITE(LogTest)

}  // namespace kernelpad

#include "log_test.moc"
