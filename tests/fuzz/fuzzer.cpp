#include <QStringList>

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

FuzzTarget chosenTarget() {
  const FuzzTarget target = fuzzTargets().value(qEnvironmentVariable("KERNELPAD_FUZZ"));
  if (target != nullptr) return target;
  qCritical("Set KERNELPAD_FUZZ to one of: %s", qPrintable(fuzzTargets().keys().join(' ')));
  // libFuzzer would take exit() for a finding.
  std::_Exit(2);
}

}  // namespace
}  // namespace kernelpad::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const kernelpad::fuzz::FuzzTarget target = kernelpad::fuzz::chosenTarget();
  target(QByteArray(reinterpret_cast<const char*>(data), static_cast<qsizetype>(size)));
  return 0;
}
