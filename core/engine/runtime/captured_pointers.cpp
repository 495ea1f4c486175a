#include "core/engine/runtime/captured_pointers.h"

#include "core/base/bytes.h"

namespace kernelpad::runtime {
namespace {

bool leadsTo(const CapturedLaunch& launch, const sim::ptx::Reached& reached,
             const CapturedMemory& memory) {
  for (const size_t index : reached.parameters) {
    const QByteArray bytes = launch.arguments.value(static_cast<qsizetype>(index));
    for (qsizetype at = 0; at < bytes.size(); at += sizeof(quint64))
      if (launch.memoryAt(fromBytes<quint64>(QByteArrayView(bytes).sliced(at))) == &memory)
        return true;
  }
  return false;
}

}  // namespace

QList<qsizetype> pureOutputsOf(const CapturedLaunch& launch, const sim::ptx::PointerUse& use) {
  QList<qsizetype> outputs;
  for (qsizetype index = 0; index < launch.memory.size() && !use.read.anywhere; ++index) {
    const CapturedMemory& memory = launch.memory[index];
    if (!memory.variable && leadsTo(launch, use.written, memory) &&
        !leadsTo(launch, use.read, memory))
      outputs << index;
  }
  return outputs;
}

QList<qsizetype> rangeEndsOf(const CapturedLaunch& launch, const sim::ptx::PointerUse& use) {
  QList<qsizetype> ends;
  if (use.read.anywhere || use.written.anywhere) return ends;
  for (qsizetype index = 0; index < launch.arguments.size(); ++index) {
    const QByteArray& bytes = launch.arguments[index];
    if (bytes.size() != sizeof(quint64) || use.read.parameters.contains(index) ||
        use.written.parameters.contains(index))
      continue;
    const CapturedMemory* before = launch.memoryAt(fromBytes<quint64>(bytes) - 1);
    if (before != nullptr &&
        (leadsTo(launch, use.read, *before) || leadsTo(launch, use.written, *before)))
      ends << index;
  }
  return ends;
}

}  // namespace kernelpad::runtime
