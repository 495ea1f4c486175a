#include "core/engine/runtime/launch_capture.h"

#include <set>

#include "core/assembly/symbols.h"
#include "core/engine/runtime/capture_refusals.h"
#include "core/engine/runtime/captured_pointers.h"

namespace kernelpad::runtime {
namespace {

QByteArray contentsOf(const ProgramBuffer& buffer) {
  return {reinterpret_cast<const char*>(buffer.region->data.data()),
          static_cast<qsizetype>(buffer.bytes)};
}

bool holdsPointers(const ProgramBuffer& buffer, ProgramMemory& memory) {
  for (wire::Size at = 0; at + sizeof(wire::Address) <= buffer.bytes; at += sizeof(wire::Address)) {
    const wire::Address word = sim::readBytes(&buffer.region->data[at], sizeof word);
    const ProgramBuffer* target = word >= wire::kArenaBase ? memory.near(word) : nullptr;
    if (target != nullptr && target->holds(word, 0)) return true;
  }
  return false;
}

}  // namespace

tl::expected<CapturedLaunch, QString> captureInputs(const Launch& launch, const sim::Plan& plan,
                                                    const std::set<std::string>& names,
                                                    ProgramMemory& memory) {
  const sim::ptx::PointerUse& pointers = plan.kernel->pointers;
  if (pointers.read.images || pointers.written.images)
    return tl::unexpected(not_captured::images());
  CapturedLaunch captured{{},
                          launch.symbol,
                          launch.grid,
                          launch.block,
                          launch.dynamicSharedBytes,
                          launch.cluster,
                          launch.cooperative};
  std::vector<const ProgramBuffer*> buffers;
  const auto keep = [&](const ProgramBuffer* buffer) {
    if (buffer != nullptr && !buffer->freed && std::ranges::count(buffers, buffer) == 0)
      buffers.push_back(buffer);
  };
  for (const Argument& argument : launch.arguments) {
    captured.arguments.append(argument.bytes);
    for (const wire::Address address : argument.addresses()) keep(memory.near(address));
  }
  std::map<wire::Address, std::string> symbols;
  for (const std::string& name : names)
    if (const auto address = plan.program->symbols().address(name)) symbols[*address] = name;
  for (const auto& [address, symbol] : symbols) {
    const ProgramBuffer* buffer = memory.near(address);
    // The compiler's own variables, such as strings, are the same in every program.
    if (buffer != nullptr && buffer->name.front().isLetter()) keep(buffer);
  }
  qint64 bytes = 0;
  for (const ProgramBuffer* buffer : buffers)
    bytes += static_cast<qint64>(buffer->bytes) *
             (1 + std::min<qint64>(1, std::ranges::count(plan.writable, buffer->region)));
  if (bytes > CapturedLaunch::kMostBytes) return tl::unexpected(not_captured::size(bytes));
  for (const ProgramBuffer* buffer : buffers) {
    if (pointers.read.anywhere || pointers.written.anywhere) {
      if (holdsPointers(*buffer, memory))
        return tl::unexpected(not_captured::pointersIn(buffer->name));
    }
    captured.memory.append(
        {buffer->name, buffer->address, buffer->maker.function.isEmpty(), contentsOf(*buffer)});
    CapturedMemory& kept = captured.memory.last();
    if (symbols.contains(buffer->address))
      kept.name = variableNameOf(QString::fromStdString(symbols[buffer->address]));
    if (buffer->maker.site != nullptr) kept.elementType = buffer->maker.site->elementType;
  }
  for (const qsizetype index : pureOutputsOf(captured, pointers)) {
    CapturedMemory& output = captured.memory[index];
    output.before.fill(static_cast<char>(wire::kUnwrittenByte));
    std::memset(memory.near(output.address)->region->data.data(), wire::kUnwrittenByte,
                output.before.size());
  }
  return captured;
}

void captureOutputs(CapturedLaunch& captured, const std::vector<DeviceSpan>& written,
                    ProgramMemory& memory) {
  std::set<const ProgramBuffer*> changed;
  for (const DeviceSpan& span : written) changed.insert(memory.near(span.address));
  for (CapturedMemory& each : captured.memory) {
    const ProgramBuffer* buffer = memory.near(each.address);
    if (changed.contains(buffer)) each.after = contentsOf(*buffer);
  }
}

}  // namespace kernelpad::runtime
