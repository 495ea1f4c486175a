#include "core/engine/runtime/program_kernels.h"

#include "core/assembly/symbols.h"
#include "core/hardware/occupancy.h"
#include "core/hardware/sim_info.h"

namespace kernelpad::runtime {
namespace {

/// The simulator has the limits of compute capability 8.0, or of 9.0 for a target with clusters.
Architecture simulatedArchitecture(int capability) {
  return architectureFor(capability >= 90 ? 90 : simulatorInfo().capability);
}

std::set<std::string> namesIn(const sim::Program& program, const sim::Kernel& kernel,
                              const QByteArray& symbol) {
  std::set<std::string> names;
  const std::vector<sim::ptx::Function>& functions = program.syntax().functions;
  for (size_t index = 0; index < functions.size(); ++index) {
    const bool called = index < kernel.functions.size() && kernel.functions[index] != nullptr;
    if (!called && functions[index].name != symbol.toStdString()) continue;
    for (const sim::ptx::Statement& statement : functions[index].statements) {
      for (const sim::ptx::Term& term : statement.operands)
        if (!term.name.starts_with('%')) names.insert(term.name);
    }
  }
  return names;
}

}  // namespace

Attempt<void> ProgramKernels::load() {
  for (const DeviceModule& module : executable_.modules) {
    auto loaded = sim::SimModule::load(memory_.simulated(), module.ptx, module.file,
                                       [this](wire::Size bytes, const QString& name) {
                                         return memory_.placeInArena(bytes, name);
                                       });
    KERNELPAD_TRY(loaded);
    for (const auto& [symbol, variable] : (*loaded)->variables())
      memory_.addVariable(variable->region());
    modules_.push_back(std::move(*loaded));
  }
  return {};
}

void ProgramKernels::finishReset() {
  if (!std::exchange(needsReset_, false)) return;
  // It cannot fail where loading did not.
  for (const auto& module : modules_) std::ignore = module->resetVariables();
}

wire::Error ProgramKernels::find(const wire::FindKernel& request, const QByteArray& symbol,
                                 wire::KernelFacts& facts, QByteArray& parameterBytes) {
  if (request.module >= modules_.size()) return wire::Error::InvalidFunction;
  sim::SimModule& module = *modules_[request.module];
  const Attempt<const sim::Kernel*> code = module.find(symbol);
  if (!code) return wire::Error::InvalidFunction;
  const DeviceModule& source = executable_.modules[static_cast<qsizetype>(request.module)];
  const Signature signature = demangleFunction(symbol);
  const ProgramKernel& kernel = kernels_.emplace_back(ProgramKernel{
      &module, *code, symbol, *module.kernel(symbol), signature.name, signature.bareName,
      source.file, source.ptx.contains(".sys") || source.ptx.contains("st.volatile.global"),
      namesIn(module.program(), **code, symbol)});
  facts = {kernels_.size() - 1, static_cast<int>(kernel.limits.threadsPerBlock),
           static_cast<int>(kernel.limits.registers.value_or(0)),
           static_cast<int>(kernel.limits.staticSharedBytes),
           static_cast<int>(kernel.code->resources.stackBytes)};
  // One that is refused has no decoded parameters, and is reported when it is launched.
  if (kernel.code->refusal) return wire::Error::None;
  for (const auto& parameter : kernel.code->entry->parameters)
    parameterBytes += bytesOf(static_cast<quint32>(parameter.bytes));
  return wire::Error::None;
}

wire::Error ProgramKernels::find(const wire::FindVariable& request, const QByteArray& symbol,
                                 wire::Span& span) {
  if (request.module >= modules_.size()) return wire::Error::InvalidSymbol;
  finishReset();
  const Attempt<DeviceSpan> found = modules_[request.module]->variable(symbol);
  if (!found) return wire::Error::InvalidSymbol;
  span = {found->address, static_cast<wire::Size>(found->bytes)};
  return wire::Error::None;
}

wire::DeviceFacts ProgramKernels::device() const {
  const Architecture limits = simulatedArchitecture(executable_.capability);
  const auto figure = [](const Architecture::Figure& known) {
    return static_cast<int>(known.value_or(0));
  };
  return {executable_.capability,
          kSimulatedMultiprocessors,
          figure(limits.blocksPerSm),
          figure(limits.threadsPerSm),
          figure(limits.registersPerSm),
          figure(limits.sharedBytesPerSm),
          figure(limits.sharedBytesPerBlock),
          figure(limits.reservedSharedBytes),
          memory_.capacity(),
          memory_.simulated().freeBytes()};
}

wire::Error ProgramKernels::occupancy(const wire::Occupancy& request, int& blocks) const {
  constexpr wire::Size kFarTooMuch = 1 << 20;
  const ProgramKernel* kernel = at(request.kernel);
  if (kernel == nullptr || request.threads < 1) return wire::Error::InvalidValue;
  const Result<Occupancy> found =
      occupancyOn(simulatedArchitecture(executable_.capability),
                  {request.threads, kernel->limits.registers.value_or(0),
                   kernel->limits.staticSharedBytes +
                       static_cast<qint64>(std::min(request.sharedBytes, kFarTooMuch))});
  blocks = found && request.threads <= kernel->limits.threadsPerBlock
               ? static_cast<int>(found->blocksPerSm)
               : 0;
  return wire::Error::None;
}

}  // namespace kernelpad::runtime
