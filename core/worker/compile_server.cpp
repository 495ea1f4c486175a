#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include "core/base/cbor.h"
#include "core/compile/compiler.h"
#include "core/worker/channel.h"
#include "core/worker/servers.h"

namespace kernelpad {

void serveCompiles() {
#ifdef M_TRIM_THRESHOLD
  // A compile takes and frees tens of megabytes. Keeping them saves the next one its page faults.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
  Channel channel;
  Compiler compiler;
  while (const std::optional<protocol::Message> request = channel.receive()) {
    channel.reply(request->kind == protocol::Kind::Compile
                      ? cbor::write(compiler.compile(cbor::read<CompileRequest>(request->body)))
                      : cbor::write(compiler.survey()));
  }
}

}  // namespace kernelpad
