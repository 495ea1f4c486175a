#include "core/base/cbor.h"
#include "core/engine/nvml/machine_reader.h"
#include "core/engine/servers/servers.h"
#include "core/ipc/channel.h"

namespace kernelpad {

void serveReadings() {
  Channel channel;
  MachineReader reader;
  while (const std::optional<protocol::Message> request = channel.receive()) {
    channel.reply(request->kind == protocol::Kind::Sample
                      ? cbor::write(reader.sample(cbor::read<SampleRequest>(request->body)))
                      : cbor::write(reader.survey()));
  }
}

}  // namespace kernelpad
