#include "core/analysis/sanitizer_log.h"
#include "core/engine/compile/compiler_log.h"
#include "core/engine/compile/log_mapper.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

void checkCompilerLog(const QByteArray& log) {
  static const SourceFile file("a.cu",
                               "//> let n = größe + 1\n"
                               "//> launch k<<<1, 1>>>(n)\n"
                               "__global__ void k(int n) {\n"
                               "  f(n); /* é */ g(\"€\");\n"
                               "}");
  static const PtxOutline outline(
      ".visible .entry _Z1ki(\n{\n\t.loc\t1 3 0\n\t.loc\t1 4 3\n}\n\t.file\t1 \"a.cu\"\n", "a.cu");
  const TranslationUnit unit{.origins = {{{12, 11}, true}, {{35, 1}, false}},
                             .names = {{"&k", {35, 1}}}};
  const cuda::NvrtcOutput output{cuda::Status{"NVRTC", 6}, log};
  for (const QList<Diagnostic>& diagnostics :
       {mapKernelLog(output, unit, file, outline), mapHarnessLog(output, unit, file, false)}) {
    ensure(hasErrors(diagnostics), "a failed compile has an error");
    for (const Diagnostic& diagnostic : diagnostics) ensureSound(diagnostic, file);
  }
  for (const KernelResources& resources : parseResources(log)) {
    ensure(std::apply([](auto... figures) { return ((figures >= 0) && ...); }, resources.fields()),
           "no resource is negative");
  }
}

void checkSanitizerLog(const QString& log) {
  const BufferInfo buffer{"c", {100}, layout::Scalar::Float, 1, 4, 0x7fa9f8c00000};
  for (const Fault& fault : parseSanitizerLog(log, "bugs.cu", {buffer})) {
    ensure(fault.message.endsWith('.'), "a fault is told in sentences");
    ensure(fault.line.value_or(1) >= 1 && fault.otherLine.value_or(1) >= 1, "lines count from 1");
  }
}

}  // namespace

void fuzzLogs(const QByteArray& input) {
  checkCompilerLog(input);
  checkSanitizerLog(QString::fromUtf8(input));
}

}  // namespace kernelpad::fuzz
