#include "core/engine/runtime/transfers.h"

namespace kernelpad::runtime {

void Transfers::move(const TransferEnd& to, const TransferEnd& from, const wire::Box& box) const {
  std::vector<quint8> between(to.isCudas() || from.isCudas() ? 0 : box.width * box.height);
  for (wire::Size slice = 0; slice < box.depth; ++slice) {
    const auto bytesOf = [&](const TransferEnd& end) {
      return end.isCudas() ? &end.buffer->region->data[end.offsetOf(slice, 0)] : between.data();
    };
    if (!from.isCudas())
      link_.read(from.address + slice * from.slicePitch, from.pitch, bytesOf(to),
                 to.isCudas() ? to.pitch : box.width, box.width, box.height);
    if (!to.isCudas())
      link_.write(to.address + slice * to.slicePitch, to.pitch, bytesOf(from),
                  from.isCudas() ? from.pitch : box.width, box.width, box.height);
    for (wire::Size row = 0; to.isCudas() && row < box.height; ++row) {
      const sim::Region& target = *to.buffer->region;
      const wire::Size at = to.offsetOf(slice, row);
      if (from.isCudas())
        std::memmove(&target.data[at], &from.buffer->region->data[from.offsetOf(slice, row)],
                     box.width);
      // What the host can write always counts as written.
      if (from.isCudas() && to.onDevice) {
        std::memmove(&target.states[at], &from.buffer->region->states[from.offsetOf(slice, row)],
                     box.width);
      } else {
        std::memset(&target.states[at], sim::Written, box.width);
      }
    }
  }
}

Transfers::Outcome Transfers::copy(const Caller& caller, const wire::Copy& request) {
  const wire::Box& box = request.box;
  if (isEmpty(box)) return {};
  const std::pair ends = checks_.endsOf(caller, request);
  const TransferEnd& to = ends.first;
  const TransferEnd& from = ends.second;
  wire::Error error = checks_.check(caller, request, to, from);
  if (error == wire::Error::None && !to.isCudas() && !from.isCudas() &&
      to.reach > memory_.capacity())
    error = log_.refuse(caller, wire::Error::InvalidValue, "it is too large for the simulator");
  if (error != wire::Error::None) return {error};

  const StreamOrder::Ticket ticket = order_.enqueue(caller.stream);
  if (from.buffer != nullptr) {
    for (const UnfinishedWrites::Write* write :
         unfinished_.unorderedWith(*from.buffer, caller.stream)) {
      const auto isRead = [&](const DeviceSpan& row) {
        return write->touches({row.address, static_cast<wire::Size>(row.bytes)});
      };
      if (std::ranges::any_of(from.spans(box), isRead))
        unfinished_.reportOvertaken(caller, "This copy", *from.buffer, *write);
    }
  }
  move(to, from, box);
  log_.add({.kind = ProgramEvent::Kind::Copy,
            .name = from.name + " to " + to.name,
            .stream = caller.stream,
            .bytes = box.width * box.height * box.depth},
           caller);
  // A copy into ordinary memory always holds the host up, and one within the device never does.
  const bool waits =
      to.buffer == nullptr || (!request.asynchronous && !(to.onDevice && from.onDevice));
  if (!waits && unfinished_.watches(*to.buffer))
    unfinished_.add(*to.buffer, {ticket, "the copy", caller.place, to.spans(box)});
  return {wire::Error::None, waits};
}

Transfers::Outcome Transfers::fill(const Caller& caller, const wire::Fill& request) {
  const wire::Box& box = request.box;
  if (isEmpty(box)) return {};
  const TransferEnd to = checks_.endOf(caller, request);
  if (const wire::Error error = checks_.check(caller, request, to); error != wire::Error::None)
    return {error};
  const sim::Region& region = *to.buffer->region;
  const std::vector<DeviceSpan> spans = to.spans(box);
  for (const DeviceSpan& span : spans) {
    quint8* bytes = &region.data[span.address - region.base];
    std::memset(bytes, static_cast<quint8>(request.value), span.bytes);
    for (qint64 at = 0; request.valueBytes > 1 && at < span.bytes; ++at)
      bytes[at] = static_cast<quint8>(request.value >> (8 * (at % request.valueBytes)));
    std::memset(&region.states[span.address - region.base], sim::Written, span.bytes);
    if (!to.isCudas()) link_.write(span.address, 0, bytes, 0, span.bytes, 1);
  }
  const StreamOrder::Ticket ticket = order_.enqueue(caller.stream);
  log_.add({.kind = ProgramEvent::Kind::Fill,
            .name = to.name,
            .stream = caller.stream,
            .bytes = box.width * box.height * box.depth},
           caller);
  if (request.asynchronous) unfinished_.add(*to.buffer, {ticket, "the fill", caller.place, spans});
  return {wire::Error::None, !request.asynchronous && !to.onDevice};
}

}  // namespace kernelpad::runtime
