#pragma once

#include <cstring>
#include <optional>

#include "resources/tracer/libraries.h"

namespace kernelpad_tracer {

/// A records::Called in the making.
struct CallReport {
  CallReport(std::string_view function, int error, std::uint32_t correlation, Size start);

  template <class Body>
  void setBody(const Body& body) {
    record.request.call = Body::kCall;
    std::memcpy(record.request.body.data(), &body, sizeof body);
  }
  void add(const records::Target& target);
  /// A failure is sent at once, since the program may be about to end. The frames are the
  /// present ones by default.
  void send(const std::optional<wire::Frames>& frames = {});

  records::Called record{};
  std::string more;
};

/// Whether work for the stream is only being recorded into a graph.
bool isRecordingGraph(CUstream stream);
/// Until this is called, no stream is asked.
void expectGraphs();

}  // namespace kernelpad_tracer
