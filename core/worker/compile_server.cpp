#include "core/base/cbor.h"
#include "core/compile/compiler.h"
#include "core/worker/channel.h"
#include "core/worker/servers.h"

namespace kernelpad {

void serveCompiles() {
  Channel channel;
  Compiler compiler;
  while (const std::optional<protocol::Message> request = channel.receive()) {
    channel.reply(request->kind == protocol::Kind::Compile
                      ? cbor::write(compiler.compile(cbor::read<CompileRequest>(request->body)))
                      : cbor::write(compiler.survey()));
  }
}

}  // namespace kernelpad
