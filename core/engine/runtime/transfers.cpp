#include "core/engine/runtime/transfers.h"

#include "core/base/units.h"

namespace kernelpad::runtime {

struct Transfers::End : wire::Side {
  /// Null for the host's ordinary memory.
  ProgramBuffer* buffer = nullptr;
  QString name;
  /// From its first byte to its last. It saturates.
  wire::Size reach = 0;

  bool isOnDevice() const { return address >= wire::kFirstDeviceAddress; }
  /// Otherwise only the program has its bytes.
  bool isHere() const { return buffer != nullptr && buffer->kind != wire::Memory::Registered; }
  wire::Size offsetOf(wire::Size slice, wire::Size row) const {
    return address - (buffer != nullptr ? buffer->address : 0) + slice * slicePitch + row * pitch;
  }

  std::vector<DeviceSpan> spans(const wire::Box& box) const {
    if (reach == box.width * box.height * box.depth) return {{address, static_cast<qint64>(reach)}};
    std::vector<DeviceSpan> rows;
    for (wire::Size slice = 0; slice < box.depth; ++slice)
      for (wire::Size row = 0; row < box.height; ++row)
        rows.push_back(
            {address + slice * slicePitch + row * pitch, static_cast<qint64>(box.width)});
    return rows;
  }
};

namespace {

constexpr const char* kUnnamedHostMemory = "the host's memory";

bool isEmpty(const wire::Box& box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

/// Which arguments are the destination and the source.
std::pair<qsizetype, qsizetype> pointerArgumentsOf(const QString& function) {
  if (function.contains("ToArray")) return {0, 3};
  if (function.contains("3D") || function.contains("Graph")) return {-1, -1};
  return {0, function.contains("2D") ? 2 : 1};
}

}  // namespace

Transfers::End Transfers::endOf(const wire::Side& side, const wire::Box& box,
                                const QString& variable) {
  End end{side, memory_.near(side.address), variable};
  if (end.name.isEmpty()) end.name = end.buffer != nullptr ? end.buffer->name : kUnnamedHostMemory;
  const auto times = [](wire::Size count, wire::Size step) {
    return static_cast<double>(count - 1) * static_cast<double>(step);
  };
  end.reach = static_cast<wire::Size>(std::min(times(box.depth, side.slicePitch) +
                                                   times(box.height, side.pitch) +
                                                   static_cast<double>(box.width),
                                               0x1p52));
  return end;
}

wire::Error Transfers::checkDirection(const Caller& caller, wire::Direction direction,
                                      const End& to, const End& from) {
  using enum wire::Direction;
  if (direction > Any)
    return log_.refuse(caller, wire::Error::InvalidDirection, "its last argument is no direction");
  // Pinned and managed memory may stand on either side.
  const auto fits = [](const End& end, bool onDevice) {
    return end.isOnDevice() == onDevice || (end.buffer != nullptr && !end.isOnDevice());
  };
  const bool toDevice = direction == ToDevice || direction == DeviceToDevice;
  const bool fromDevice = direction == ToHost || direction == DeviceToDevice;
  if (direction == Any || (fits(to, toDevice) && fits(from, fromDevice))) return wire::Error::None;

  static const std::array<QString, 4> kNames{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                             "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
  const End& misfit = fits(to, toDevice) ? from : to;
  if (!misfit.isOnDevice() && (misfit.address == 0 || !link_.hasMemoryAt(misfit.address))) {
    log_.add(
        Mistake::FailedCall, caller,
        QString("%1 is given %2, which %3. Give it memory with cudaMalloc first.")
            .arg(caller.function, misfit.name == kUnnamedHostMemory ? "a pointer" : misfit.name,
                 misfit.address == 0 ? "is null" : "points to no memory"));
    return wire::Error::InvalidValue;
  }
  if (const QString advice = memory_.adviceOnHostArgument(misfit.name);
      !advice.isEmpty() && !misfit.isOnDevice()) {
    log_.add(Mistake::HostPointer, caller,
             QString("%1 is given %2 in place of a pointer to the device's memory. %3")
                 .arg(caller.function, misfit.name, advice));
    return wire::Error::InvalidValue;
  }
  const auto placed = [](const End& end) {
    return end.name == kUnnamedHostMemory
               ? end.name
               : end.name + (end.isOnDevice() ? " on the device" : " on the host");
  };
  const QString& real = kNames[(from.isOnDevice() ? 2 : 0) + (to.isOnDevice() ? 1 : 0)];
  const bool reversed = toDevice != fromDevice && fits(to, fromDevice) && fits(from, toDevice);
  log_.add(
      Mistake::ReversedCopy, caller,
      QString("%1 is told %2, but it copies to %3 from %4. %5")
          .arg(caller.function, kNames[static_cast<size_t>(direction)], placed(to), placed(from),
               reversed
                   ? "The destination comes first: swap the two pointers, or write " + real + '.'
                   : "Check both pointers. As they are, the direction is " + real + '.'));
  return wire::Error::InvalidValue;
}

wire::Error Transfers::checkEnd(const Caller& caller, const End& end, const wire::Box& box,
                                bool written) {
  const QString verb = written ? "writes" : "reads";
  if (static_cast<qint64>(box.width) < 0) {
    log_.add(Mistake::Overrun, caller,
             caller.function + " is given a negative size, as after an int has overflowed.");
    return wire::Error::InvalidValue;
  }
  if ((box.height > 1 && end.pitch < box.width) ||
      (box.depth > 1 && end.slicePitch / box.height < box.width))
    return log_.refuse(caller, wire::Error::InvalidPitch,
                       "the pitch of " + end.name + " is less than the width. Both count bytes");
  if (end.buffer != nullptr && end.buffer->freed) {
    log_.add(Mistake::UseAfterFree, caller,
             QString("%1 %2 %3, which was freed%4.")
                 .arg(caller.function, verb, end.name,
                      ProgramLog::onLine(end.buffer->freedAt, caller.place)),
             end.buffer->freedAt);
    return wire::Error::InvalidValue;
  }
  if (end.buffer == nullptr &&
      (end.address == 0 || end.isOnDevice() || wire::isInArena(end.address))) {
    log_.add(Mistake::FailedCall, caller,
             QString("%1 %2 through a pointer that %3.")
                 .arg(caller.function, verb, end.address == 0 ? "is null" : "leads to no buffer"));
    return wire::Error::InvalidValue;
  }
  const wire::Span whole =
      end.isHere() ? wire::Span{end.buffer->address, end.buffer->bytes} : end.block;
  const wire::Size offset = end.address - whole.address;
  if (whole.bytes == 0 || (offset <= whole.bytes && end.reach <= whole.bytes - offset))
    return wire::Error::None;
  if (end.isHere()) {
    memory_.explainOverrun(*end.buffer, offset + end.reach);
  } else {
    memory_.blameMissingSizeof(log_.siteAt(end.blockCaller, "malloc"), whole.bytes,
                               offset + end.reach);
  }
  const std::optional<CodePlace> made =
      end.isHere() ? end.buffer->maker.place : log_.placeOf(end.blockCaller);
  log_.add(
      Mistake::Overrun, caller,
      QString("%1 %2 %3 of %4%5, but that has only %6.")
          .arg(caller.function, verb, bytesText(end.reach), end.name,
               offset == 0 ? QString()
                           : ", from byte " + units::count(static_cast<qint64>(offset)) + " on",
               bytesText(whole.bytes)),
      made);
  return wire::Error::InvalidValue;
}

void Transfers::checkLength(const Caller& caller, const End& end, const wire::Box& box) {
  const HostCallSite* site = caller.site;
  if (site == nullptr || !site->sizeIsCount || site->elementBytes < 2 || !end.isHere() ||
      end.address != end.buffer->address || box.width * site->elementBytes != end.buffer->bytes)
    return;
  log_.add(
      Mistake::MissingSizeof, caller,
      QString("%1 counts bytes, so it covers only %2 of the %3 that %4 has. For all its "
              "elements, multiply %5 by sizeof(%6).")
          .arg(caller.function, units::count(static_cast<qint64>(box.width)),
               bytesText(end.buffer->bytes), end.name, site->sizeWithoutSizeof, site->elementType),
      end.buffer->maker.place);
}

void Transfers::move(const End& to, const End& from, const wire::Box& box) const {
  std::vector<quint8> between(to.isHere() || from.isHere() ? 0 : box.width * box.height);
  for (wire::Size slice = 0; slice < box.depth; ++slice) {
    const auto bytesOf = [&](const End& end) {
      return end.isHere() ? &end.buffer->region->data[end.offsetOf(slice, 0)] : between.data();
    };
    if (!from.isHere())
      link_.read(from.address + slice * from.slicePitch, from.pitch, bytesOf(to),
                 to.isHere() ? to.pitch : box.width, box.width, box.height);
    if (!to.isHere())
      link_.write(to.address + slice * to.slicePitch, to.pitch, bytesOf(from),
                  from.isHere() ? from.pitch : box.width, box.width, box.height);
    for (wire::Size row = 0; to.isHere() && row < box.height; ++row) {
      const sim::Region& target = *to.buffer->region;
      const wire::Size at = to.offsetOf(slice, row);
      if (from.isHere())
        std::memmove(&target.data[at], &from.buffer->region->data[from.offsetOf(slice, row)],
                     box.width);
      // What the host can write always counts as written.
      if (from.isHere() && to.isOnDevice()) {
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
  const auto [toAt, fromAt] = pointerArgumentsOf(caller.function);
  const End to = endOf(request.to, box, caller.argument(toAt));
  const End from = endOf(request.from, box, caller.argument(fromAt));
  wire::Error error = checkDirection(caller, request.direction, to, from);
  if (error == wire::Error::None) error = checkEnd(caller, to, box, true);
  if (error == wire::Error::None) error = checkEnd(caller, from, box, false);
  if (error == wire::Error::None && !to.isHere() && !from.isHere() && to.reach > memory_.capacity())
    error = log_.refuse(caller, wire::Error::InvalidValue, "it is too large for the simulator");
  if (error != wire::Error::None) return {error};
  checkLength(caller, to.isOnDevice() ? to : from, box);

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
      to.buffer == nullptr || (!request.asynchronous && !(to.isOnDevice() && from.isOnDevice()));
  if (!waits && unfinished_.watches(*to.buffer))
    unfinished_.add(*to.buffer, {ticket, "the copy", caller.place, to.spans(box)});
  return {wire::Error::None, waits};
}

Transfers::Outcome Transfers::fill(const Caller& caller, const wire::Fill& request) {
  const wire::Box& box = request.box;
  if (isEmpty(box)) return {};
  const End to =
      endOf(request.to, box, caller.function.contains("Graph") ? QString() : caller.argument(0));
  if (request.valueBytes < 1 || request.valueBytes > sizeof request.value)
    return {log_.refuse(caller, wire::Error::InvalidValue, "an element must have 1, 2 or 4 bytes")};
  if (to.buffer == nullptr && to.address != 0 && !to.isOnDevice()) {
    const QString advice = memory_.adviceOnHostArgument(to.name);
    log_.add(Mistake::HostPointer, caller,
             QString("%1 is given %2, which is not a pointer to the device's memory. %3")
                 .arg(caller.function, to.name,
                      advice.isEmpty() ? "For the host's, use memset." : advice));
    return {wire::Error::InvalidValue};
  }
  if (const wire::Error error = checkEnd(caller, to, box, true); error != wire::Error::None)
    return {error};
  if (!to.buffer->holds(to.address, to.reach))
    return {log_.refuse(caller, wire::Error::InvalidValue, "it goes beyond the registered memory")};
  checkLength(caller, to, box);
  const sim::Region& region = *to.buffer->region;
  const std::vector<DeviceSpan> spans = to.spans(box);
  for (const DeviceSpan& span : spans) {
    quint8* bytes = &region.data[span.address - region.base];
    std::memset(bytes, static_cast<quint8>(request.value), span.bytes);
    for (qint64 at = 0; request.valueBytes > 1 && at < span.bytes; ++at)
      bytes[at] = static_cast<quint8>(request.value >> (8 * (at % request.valueBytes)));
    std::memset(&region.states[span.address - region.base], sim::Written, span.bytes);
    if (!to.isHere()) link_.write(span.address, 0, bytes, 0, span.bytes, 1);
  }
  const StreamOrder::Ticket ticket = order_.enqueue(caller.stream);
  log_.add({.kind = ProgramEvent::Kind::Fill,
            .name = to.name,
            .stream = caller.stream,
            .bytes = box.width * box.height * box.depth},
           caller);
  if (request.asynchronous) unfinished_.add(*to.buffer, {ticket, "the fill", caller.place, spans});
  return {wire::Error::None, !request.asynchronous && !to.isOnDevice()};
}

}  // namespace kernelpad::runtime
