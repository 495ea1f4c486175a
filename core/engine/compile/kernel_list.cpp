#include "core/engine/compile/kernel_list.h"

#include "core/assembly/symbols.h"
#include "core/engine/compile/compiler_log.h"
#include "core/engine/cuda/nvcc.h"
#include "core/source/launch_sites.h"

namespace kernelpad {
namespace {

/// Overloads and #if branches share a name, so the number of parameters and then the nearest line
/// decide. `line` is absent for a kernel in a header.
KernelDefinition definitionOf(const QString& name, qsizetype parameters, std::optional<int> line,
                              const SourceSet& sources) {
  KernelDefinition nearest;
  const auto distance = [&](const KernelDefinition& found) {
    return std::pair(found.kernel->parameters.size() != parameters,
                     line ? std::abs(found.line() - *line) : 0);
  };
  const QByteArray bareName = bareNameOf(name).toUtf8();
  for (const Source& source : sources.sources()) {
    if (line && &source != &sources.sources()[0]) break;
    for (const ScannedKernel& kernel : source.kernels) {
      if (kernel.name != bareName) continue;
      if (nearest.kernel == nullptr || distance({&source, &kernel}) < distance(nearest))
        nearest = {&source, &kernel};
    }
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

/// As it is written, with its template parameters' names in place of arguments.
KernelInfo uninstantiated(const ScannedKernel& definition) {
  QStringList names;
  for (const ScannedParameter& parameter : definition.templateParameters) {
    names.append(parameter.name.isEmpty() ? parameter.type
                                          : parameter.name + (parameter.pack ? "..." : ""));
  }
  KernelInfo kernel{definition.scope + definition.name + '<' + names.join(", ") + '>'};
  for (const ScannedParameter& parameter : definition.parameters)
    kernel.parameters.append({parameter.name, parameter.type});
  return kernel;
}

/// The kernel around the line; else the first of the file's own that it launches.
const KernelInfo& likeliest(const QList<KernelInfo>& kernels, const SourceSet& sources,
                            std::optional<int> line) {
  NameSet launched;
  for (const LaunchSite& site : findLaunchSites(sources)) launched.insert(site.name->text);
  return *std::ranges::min_element(kernels, {}, [&](const KernelInfo& kernel) {
    const KernelDefinition found =
        definitionOf(kernel.name, kernel.parameters.size(), kernel.line, sources);
    if (found.kernel == nullptr) return std::tuple(true, !kernel.line, true);
    const int end = found.source->file.lineAt(found.kernel->body.end());
    const bool atLine = line && kernel.line && found.firstLine() <= *line && *line <= end;
    return std::tuple(!atLine, !kernel.line, !launched.contains(viewOf(found.kernel->name)));
  });
}

ProposalSubject subjectOf(const KernelInfo& kernel, const SourceSet& sources) {
  ProposalSubject subject{definitionOf(kernel.name, kernel.parameters.size(), kernel.line, sources),
                          kernel.name.toUtf8()};
  subject.instantiated = !kernel.symbol.isEmpty();
  subject.mostThreads = kernel.mostThreads;
  for (const KernelParameter& parameter : kernel.parameters)
    subject.parameters.append({parameter.name.toUtf8(), parameter.type.toUtf8()});
  return subject;
}

}  // namespace

QList<KernelInfo> listKernels(const PtxOutline& outline, const QByteArray& log,
                              const SourceSet& sources) {
  const QHash<QByteArray, KernelResources> resources = parseResources(log);
  QList<KernelInfo> kernels;
  QSet<const ScannedKernel*> compiled;
  for (const PtxEntry& entry : outline.entries()) {
    const Signature signature = demangleFunction(entry.symbol);
    // nvcc makes CUB's for every file that includes it.
    if (entry.symbol.startsWith(cuda::Nvcc::kProbePrefix) ||
        (signature.name.startsWith("cub::") && signature.bareName == "EmptyKernel"))
      continue;
    const KernelDefinition found =
        definitionOf(signature.name, entry.parameterTypes.size(), entry.line, sources);
    KernelInfo kernel{signature.name, entry.symbol, entry.line,
                      parametersOf(entry, signature, found.kernel)};
    if (found.kernel != nullptr && entry.line) kernel.line = found.line();
    if (resources.contains(entry.symbol)) kernel.resources = resources[entry.symbol];
    kernel.mostThreads = entry.mostThreads;
    kernels.append(kernel);
    compiled.insert(found.kernel);
  }
  for (const Source& source : sources.sources()) {
    for (const ScannedKernel& definition : source.kernels) {
      if (definition.templateParameters.isEmpty() || compiled.contains(&definition)) continue;
      kernels.append(uninstantiated(definition));
      if (&source == &sources.sources()[0])
        kernels.last().line = source.file.lineAt(definition.nameSpan.offset);
    }
  }
  std::ranges::stable_sort(kernels, {}, [](const KernelInfo& kernel) {
    return kernel.line.value_or(std::numeric_limits<int>::max());
  });
  return kernels;
}

Result<Proposal> proposeFor(const QList<KernelInfo>& kernels, const SourceSet& sources,
                            const CompileRequest& request) {
  QList<KernelInfo> named;
  QStringList names;
  for (const KernelInfo& kernel : kernels) {
    const QString plain = kernel.name.section('<', 0, 0);
    names.append(kernel.name);
    if (QStringList{{}, kernel.name, plain, bareNameOf(kernel.name)}.contains(request.kernel))
      named.append(kernel);
  }
  if (named.isEmpty()) {
    return usageProblem(QString("The file has no kernel named \"%1\".").arg(request.kernel),
                        "It has: " + names.join(", ") + '.');
  }
  const KernelInfo& chosen = likeliest(named, sources, request.line);
  const ProposalSubject subject = subjectOf(chosen, sources);
  // A kernel that is asked for by name is run without the program's others.
  QList<ProposalSubject> all;
  for (const KernelInfo& kernel : request.kernel.isEmpty() ? kernels : QList<KernelInfo>())
    all.append(subjectOf(kernel, sources));
  const bool written = chosen.line && subject.definition.kernel != nullptr;
  return Proposal{chosen.name, proposeLines(sources, subject, all),
                  written ? subject.definition.firstLine() : 1};
}

}  // namespace kernelpad
