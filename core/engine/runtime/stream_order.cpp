#include "core/engine/runtime/stream_order.h"

namespace kernelpad::runtime {

bool StreamOrder::covers(const Past& past, Ticket work) {
  const auto found = past.find(work.stream);
  return found != past.end() && found->second >= work.number;
}

void StreamOrder::join(Past& into, const Past& other) const {
  // What the host has waited for is in every past, so leaving it out keeps them short.
  for (const auto& [stream, number] : other)
    if (!hostHasWaitedFor({stream, number})) into[stream] = std::max(into[stream], number);
}

StreamOrder::Id StreamOrder::createStream(bool blocking) {
  streams_.push_back({blocking});
  return streams_.size() - 1;
}

StreamOrder::Ticket StreamOrder::enqueue(Id stream) {
  Stream& own = streams_[stream];
  std::erase_if(own.past,
                [&](const auto& work) { return hostHasWaitedFor({work.first, work.second}); });
  if (stream == 0) {
    for (const Id other : busy_) join(own.past, streams_[other].past);
    busy_.clear();
  } else if (own.blocking) {
    join(own.past, streams_[0].past);
    busy_.insert(stream);
  }
  latest_[stream] = own.past[stream] = ++lastNumber_;
  return {stream, lastNumber_};
}

void StreamOrder::recordEvent(Id stream, Id event) {
  enqueue(stream);
  events_[event] = streams_[stream].past;
}

void StreamOrder::waitForEvent(Id stream, Id event) {
  enqueue(stream);
  join(streams_[stream].past, events_[event]);
}

void StreamOrder::hostWaitsForDevice() {
  join(host_, latest_);
  latest_.clear();
}

void StreamOrder::hostWaitsForStream(Id stream) {
  enqueue(stream);
  join(host_, streams_[stream].past);
}

void StreamOrder::hostWaitsForEvent(Id event) { join(host_, events_[event]); }

}  // namespace kernelpad::runtime
