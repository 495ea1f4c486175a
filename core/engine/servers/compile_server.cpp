#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include <QDir>

#include "core/base/cbor.h"
#include "core/base/compiled_name.h"
#include "core/engine/compile/compiler.h"
#include "core/engine/compile/disassembler.h"
#include "core/engine/servers/servers.h"
#include "core/ipc/channel.h"

namespace kernelpad {
namespace {

/// The same request, for a process that has left the folder that it started in.
CompileRequest startingFrom(const QDir& start, CompileRequest request) {
  for (QString& folder : request.includeFolders) folder = start.absoluteFilePath(folder);
  if (QFileInfo(request.name).isRelative()) request.includeFolders.prepend(start.path());
  return request;
}

CompilerSurvey withDisassemblers(CompilerSurvey survey) {
  const auto targetsOldGpus = [](const CompilerInfo& compiler) {
    return compiler.capabilities.value(0) < kOldestCapabilityOfCuda13;
  };
  // Asking them takes time, and otherwise any of them will do.
  if (std::ranges::any_of(survey.compilers, targetsOldGpus))
    survey.disassemblers = findDisassemblers();
  return survey;
}

}  // namespace

void serveCompiles() {
#ifdef M_TRIM_THRESHOLD
  // A compile takes and frees tens of megabytes. Keeping them saves the next one its page faults.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
  Channel channel;
  Compiler compiler;
  // NVRTC puts the working folder before each relative name, where compiledNameOf() cannot reach.
  const QDir start = QDir::current();
  const bool moved = compiledNameOf(start.path()) != start.path() && QDir::setCurrent("/");
  while (const std::optional<protocol::Message> request = channel.receive()) {
    if (request->kind == protocol::Kind::Compile) {
      const auto wanted = cbor::read<CompileRequest>(request->body);
      channel.reply(cbor::write(compiler.compile(moved ? startingFrom(start, wanted) : wanted)));
    } else {
      channel.reply(cbor::write(withDisassemblers(compiler.survey())));
    }
  }
}

}  // namespace kernelpad
