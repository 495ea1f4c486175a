#include "core/engine/runtime/transfer_checks.h"

#include "core/base/units.h"

namespace kernelpad::runtime {
namespace {

constexpr const char* kUnnamedHostMemory = "the host's memory";

/// CUDA finds the real direction by itself, if it knows each end that is said to be the device's.
bool isCarriedOut(wire::Direction direction, const TransferEnd& to, const TransferEnd& from) {
  using enum wire::Direction;
  return (to.buffer != nullptr || direction == ToHost || direction == HostToHost) &&
         (from.buffer != nullptr || direction == ToDevice || direction == HostToHost);
}

/// Which arguments are the destination and the source.
std::pair<qsizetype, qsizetype> pointerArgumentsOf(const QString& function) {
  if (function.contains("ToArray")) return {0, 3};
  if (function.contains("3D") || function.contains("Graph")) return {-1, -1};
  return {0, function.contains("2D") ? 2 : 1};
}

}  // namespace

std::vector<DeviceSpan> TransferEnd::spans(const wire::Box& box) const {
  if (reach == box.width * box.height * box.depth) return {{address, static_cast<qint64>(reach)}};
  std::vector<DeviceSpan> rows;
  for (wire::Size slice = 0; slice < box.depth; ++slice)
    for (wire::Size row = 0; row < box.height; ++row)
      rows.push_back({address + slice * slicePitch + row * pitch, static_cast<qint64>(box.width)});
  return rows;
}

TransferEnd TransferChecks::endOf(const wire::Side& side, const wire::Box& box,
                                  const QString& variable) {
  TransferEnd end{side, memory_.near(side.address), variable,
                  memory_.isDeviceAddress(side.address)};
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

wire::Error TransferChecks::checkDirection(const Caller& caller, wire::Direction direction,
                                           const TransferEnd& to, const TransferEnd& from) {
  using enum wire::Direction;
  if (direction > Any)
    return log_.refuse(caller, wire::Error::InvalidDirection, "its last argument is no direction");
  // Pinned and managed memory may stand on either side.
  const auto fits = [](const TransferEnd& end, bool onDevice) {
    return end.onDevice == onDevice || (end.buffer != nullptr && !end.onDevice);
  };
  const bool toDevice = direction == ToDevice || direction == DeviceToDevice;
  const bool fromDevice = direction == ToHost || direction == DeviceToDevice;
  if (direction == Any || (fits(to, toDevice) && fits(from, fromDevice))) return wire::Error::None;

  static const std::array<QString, 4> kNames{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                             "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
  const TransferEnd& misfit = fits(to, toDevice) ? from : to;
  if (!misfit.onDevice && (misfit.address == 0 || !memory_.hostHasMemoryAt(misfit.address))) {
    log_.add(
        Mistake::FailedCall, caller,
        QString("%1 is given %2, which %3. Give it memory with cudaMalloc first.")
            .arg(caller.function, misfit.name == kUnnamedHostMemory ? "a pointer" : misfit.name,
                 misfit.address == 0 ? "is null" : "points to no memory"));
    return wire::Error::InvalidValue;
  }
  if (const QString advice = memory_.adviceOnHostArgument(misfit.name);
      !advice.isEmpty() && !misfit.onDevice) {
    log_.add(Mistake::HostPointer, caller,
             QString("%1 is given %2 in place of a pointer to the device's memory. %3")
                 .arg(caller.function, misfit.name, advice));
    return wire::Error::InvalidValue;
  }
  const auto placed = [](const TransferEnd& end) {
    return end.name == kUnnamedHostMemory
               ? end.name
               : end.name + (end.onDevice ? " on the device" : " on the host");
  };
  const QString& real = kNames[(from.onDevice ? 2 : 0) + (to.onDevice ? 1 : 0)];
  const bool reversed = toDevice != fromDevice && fits(to, fromDevice) && fits(from, toDevice);
  log_.add(
      Mistake::ReversedCopy, caller,
      QString("%1 is told %2, but it copies to %3 from %4. %5")
          .arg(caller.function, kNames[static_cast<size_t>(direction)], placed(to), placed(from),
               reversed
                   ? "The destination comes first: swap the two pointers, or write " + real + '.'
                   : "Check both pointers. As they are, the direction is " + real + '.'));
  return isCarriedOut(direction, to, from) ? wire::Error::None : wire::Error::InvalidValue;
}

wire::Error TransferChecks::checkEnd(const Caller& caller, const TransferEnd& end,
                                     const wire::Box& box, bool written) {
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
  if (end.buffer == nullptr && (end.address == 0 || end.onDevice || wire::isInArena(end.address))) {
    log_.add(Mistake::FailedCall, caller,
             QString("%1 %2 through a pointer that %3.")
                 .arg(caller.function, verb, end.address == 0 ? "is null" : "leads to no buffer"));
    return wire::Error::InvalidValue;
  }
  const wire::Span whole =
      end.isCudas() ? wire::Span{end.buffer->address, end.buffer->bytes} : end.block;
  const wire::Size offset = end.address - whole.address;
  if (whole.bytes == 0 || (offset <= whole.bytes && end.reach <= whole.bytes - offset))
    return wire::Error::None;
  if (end.isCudas()) {
    memory_.explainOverrun(*end.buffer, offset + end.reach);
  } else {
    memory_.blameMissingSizeof(log_.siteAt(end.blockCaller, "malloc"), whole.bytes,
                               offset + end.reach);
  }
  const std::optional<CodePlace> made =
      end.isCudas() ? end.buffer->maker.place : log_.placeOf(end.blockCaller);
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

void TransferChecks::checkLength(const Caller& caller, const TransferEnd& end,
                                 const wire::Box& box) {
  const HostCallSite* site = caller.site;
  if (site == nullptr || !site->sizeIsCount || site->elementBytes < 2 || !end.isCudas() ||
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

std::pair<TransferEnd, TransferEnd> TransferChecks::endsOf(const Caller& caller,
                                                           const wire::Copy& request) {
  const auto [toAt, fromAt] = pointerArgumentsOf(caller.function);
  return {endOf(request.to, request.box, caller.argument(toAt)),
          endOf(request.from, request.box, caller.argument(fromAt))};
}

TransferEnd TransferChecks::endOf(const Caller& caller, const wire::Fill& request) {
  return endOf(request.to, request.box,
               caller.function.contains("Graph") ? QString() : caller.argument(0));
}

wire::Error TransferChecks::check(const Caller& caller, const wire::Copy& request,
                                  const TransferEnd& to, const TransferEnd& from) {
  wire::Error error = checkDirection(caller, request.direction, to, from);
  if (error == wire::Error::None) error = checkEnd(caller, to, request.box, true);
  if (error == wire::Error::None) error = checkEnd(caller, from, request.box, false);
  if (error == wire::Error::None) checkLength(caller, to.onDevice ? to : from, request.box);
  return error;
}

wire::Error TransferChecks::check(const Caller& caller, const wire::Fill& request,
                                  const TransferEnd& to) {
  const wire::Box& box = request.box;
  if (request.valueBytes < 1 || request.valueBytes > sizeof request.value)
    return log_.refuse(caller, wire::Error::InvalidValue, "an element must have 1, 2 or 4 bytes");
  if (to.buffer == nullptr && to.address != 0 && !to.onDevice) {
    const QString advice = memory_.adviceOnHostArgument(to.name);
    log_.add(Mistake::HostPointer, caller,
             QString("%1 is given %2, which is not a pointer to the device's memory. %3")
                 .arg(caller.function, to.name,
                      advice.isEmpty() ? "For the host's, use memset." : advice));
    return wire::Error::InvalidValue;
  }
  if (const wire::Error error = checkEnd(caller, to, box, true); error != wire::Error::None)
    return error;
  if (!to.buffer->holds(to.address, to.reach))
    return log_.refuse(caller, wire::Error::InvalidValue, "it goes beyond the registered memory");
  checkLength(caller, to, box);
  return wire::Error::None;
}

}  // namespace kernelpad::runtime
