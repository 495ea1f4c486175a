#include "core/compile/kernel_list.h"

#include <algorithm>
#include <limits>

#include "core/compile/compiler_log.h"
#include "core/compile/symbols.h"

namespace kernelpad {
namespace {

/// Overloads and #if branches share a name, so the nearest line decides.
const ScannedKernel* definitionOf(const QString& name, int line, const SourceFile& file,
                                  const QList<ScannedKernel>& scanned) {
  const ScannedKernel* nearest = nullptr;
  const auto distance = [&](const ScannedKernel& kernel) {
    return std::abs(file.lineAt(kernel.nameSpan.offset) - line);
  };
  for (const ScannedKernel& kernel : scanned) {
    if (kernel.name != name.toUtf8()) continue;
    if (nearest == nullptr || distance(kernel) < distance(*nearest)) nearest = &kernel;
  }
  return nearest;
}

QList<KernelParameter> parametersOf(const PtxEntry& entry, const Signature& signature,
                                    const ScannedKernel* definition) {
  const QStringList types = signature.parameterTypes.value_or(entry.parameterTypes);
  const bool written = definition != nullptr && definition->parameters.size() == types.size();
  QList<KernelParameter> parameters;
  for (qsizetype index = 0; index < types.size(); ++index) {
    KernelParameter parameter{{}, types[index]};
    if (written) parameter.name = definition->parameters[index].name;
    if (written && !signature.parameterTypes) parameter.type = definition->parameters[index].type;
    parameters.append(parameter);
  }
  return parameters;
}

}  // namespace

QList<KernelInfo> listKernels(const PtxOutline& outline, const QByteArray& log,
                              const SourceFile& file, const QList<ScannedKernel>& scanned) {
  const QHash<QByteArray, KernelResources> resources = parseResources(log);
  QList<KernelInfo> kernels;
  for (const PtxEntry& entry : outline.entries()) {
    const Signature signature = demangleFunction(entry.symbol);
    const ScannedKernel* definition =
        entry.line ? definitionOf(signature.bareName, *entry.line, file, scanned) : nullptr;
    KernelInfo kernel{signature.name, entry.symbol, entry.line,
                      parametersOf(entry, signature, definition)};
    if (definition != nullptr) kernel.line = file.lineAt(definition->nameSpan.offset);
    if (resources.contains(entry.symbol)) kernel.resources = resources[entry.symbol];
    kernel.mostThreads = entry.mostThreads;
    kernels.append(kernel);
  }
  std::ranges::stable_sort(kernels, {}, [](const KernelInfo& kernel) {
    return kernel.line.value_or(std::numeric_limits<int>::max());
  });
  return kernels;
}

}  // namespace kernelpad
