#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include <QDir>

#include "core/base/compiled_name.h"
#include "core/engine/compile/compiler.h"
#include "core/engine/compile/disassembler.h"
#include "core/engine/programs/program_build.h"
#include "core/engine/servers/servers.h"
#include "core/ipc/channel.h"

namespace kernelpad {
namespace {

class CompileServer {
 public:
  requests::Reply<CompilerSurvey> answer(const requests::SurveyCompilers& request) const {
    CompilerSurvey survey = compiler_.survey();
    const auto targetsOldGpus = [](const CompilerInfo& compiler) {
      return compiler.capabilities.value(0) < kOldestCapabilityOfCuda13;
    };
    // Asking them takes time, and otherwise any of them will do.
    if (std::ranges::any_of(survey.compilers, targetsOldGpus))
      survey.disassemblers = findDisassemblers();
    if (!request.withNvcc) return {survey};
    for (const cuda::Nvcc& nvcc : cuda::Nvcc::findAll(survey.skipped))
      survey.nvccs.append(nvcc.info().library);
    survey.hostCompiler = cuda::Nvcc::findHostCompiler();
    return {survey};
  }

  requests::Reply<Compilation> answer(const requests::Compile& request) {
    return {compiler_.compile(fromStart(request.source))};
  }

  requests::Reply<QList<bool>> answer(const requests::AdmitCombinations& request) {
    return {compiler_.admit(fromStart(request.source), request.combinations)};
  }

  requests::Reply<ExportedProgram> answer(const requests::ExportProgram& request) {
    return {compiler_.exportProgram(fromStart(request.source))};
  }

  requests::Reply<ProgramBuild> answer(const requests::BuildProgram& request) {
    BuildRequest source = request.source;
    for (QString& folder : source.includeFolders) folder = start_.absoluteFilePath(folder);
    return {buildProgram(source)};
  }

  static requests::Reply<QByteArray> answer(const requests::Disassemble& request) {
    const Result<QByteArray> sass = parseTarget(request.target).and_then([&](const Target& target) {
      return disassemble(request.cubin, target.capability, request.withLines);
    });
    if (!sass) return {.problem = sass.error()};
    return {*sass};
  }

 private:
  /// The same request, for a process that may have left the folder that it started in.
  CompileRequest fromStart(CompileRequest request) const {
    if (!moved_) return request;
    for (QString& folder : request.includeFolders) folder = start_.absoluteFilePath(folder);
    if (QFileInfo(request.name).isRelative()) request.includeFolders.prepend(start_.path());
    return request;
  }

  Compiler compiler_;
  QDir start_ = QDir::current();
  /// NVRTC puts the working folder before each relative name, where compiledNameOf() cannot reach.
  bool moved_ = compiledNameOf(start_.path()) != start_.path() && QDir::setCurrent("/");
};

}  // namespace

void serveCompiles() {
#ifdef M_TRIM_THRESHOLD
  // A compile takes and frees tens of megabytes. Keeping them saves the next one its page faults.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
  // CuTe's headers do not fit the 256 MiB in which NVRTC would precompile them.
  if (!qEnvironmentVariableIsSet("NVRTC_PCH_HEAP_SIZE"))
    qputenv("NVRTC_PCH_HEAP_SIZE", QByteArray::number(1 << 30));
  Channel channel;
  CompileServer server;
  channel.serve(server);
}

}  // namespace kernelpad
