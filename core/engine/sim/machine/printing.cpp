#include "core/engine/sim/machine/printing.h"

#include <clocale>
#include <cstdio>

#include "core/engine/sim/code/inspection.h"
#include "core/engine/sim/machine/accesses.h"

namespace kernelpad::sim {
namespace {

constexpr const char* kPrinting = "in printf";

u64 slotAddress(const Step& step, const Slot& slot) {
  return layout::kStackBase + step.frame.stackOffset + slot.offset;
}

u64 callArgument(const Step& step, int lane, size_t index) {
  return readFor(step, lane, slotAddress(step, step.instruction.call->arguments[index]), 8,
                 kPrinting);
}

std::string readString(const Step& step, int lane, u64 address, size_t most = kMostOutputBytes) {
  std::string text;
  address = tag::removed(address);
  while (text.size() < most) {
    const auto c = static_cast<char>(readFor(step, lane, address + text.size(), 1, kPrinting));
    if (c == '\0') break;
    text += c;
  }
  return text;
}

/// The host's printf, with a point for decimals whatever the user's locale.
template <class T>
std::string hostFormatted(const std::string& format, T value) {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t before = uselocale(kPlain);
  std::string text(std::max(0, std::snprintf(nullptr, 0, format.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  uselocale(before);
  return text;
}

/// One lane's call of printf.
class Printer {
 public:
  Printer(const Step& step, int lane)
      : step_(&step),
        lane_(lane),
        format_(readString(step, lane, callArgument(step, lane, 0))),
        next_(tag::removed(callArgument(step, lane, 1))) {}

  std::string run() {
    std::string text;
    while (position_ < format_.size() && std::ssize(text) < kMostOutputBytes) {
      if (format_[position_] == '%')
        text += conversion();
      else
        text += format_[position_++];
    }
    return text;
  }

  int argumentsTaken() const { return taken_; }

 private:
  u64 argument(u32 bytes) {
    ++taken_;
    next_ = alignUp(next_, bytes) + bytes;
    return readFor(*step_, lane_, next_ - bytes, bytes, kPrinting);
  }

  std::string span(const char* characters) {
    const size_t start = position_;
    position_ = std::min(format_.find_first_not_of(characters, start), format_.size());
    return format_.substr(start, position_ - start);
  }

  /// A width or a precision, of no more than the output can hold.
  std::optional<i64> number() {
    if (!span("*").empty())
      return std::clamp<i64>(static_cast<int>(argument(4)), -kMostOutputBytes, kMostOutputBytes);
    const std::string digits = span("0123456789");
    if (digits.empty()) return std::nullopt;
    return std::min<i64>(std::strtoll(digits.c_str(), nullptr, 10), kMostOutputBytes);
  }

  std::string conversion() {
    const size_t start = position_++;
    std::string format = '%' + span("-+ #0");
    if (const auto width = number()) format += std::to_string(*width);
    const i64 precision = span(".").empty() ? -1 : number().value_or(0);
    if (precision >= 0) format += '.' + std::to_string(precision);
    const std::string length = span("hlzjt");
    const char kind = position_ < format_.size() ? format_[position_++] : '\0';
    const auto among = [kind](std::string_view kinds) {
      return kinds.find(kind) != std::string_view::npos;
    };
    if (kind == '%') return "%";
    if (among("diouxX") && length.find_first_not_of('h') != std::string::npos)
      return hostFormatted(format + "ll" + kind, static_cast<long long>(argument(8)));
    if (among("diouxX"))
      return hostFormatted(format + length.substr(0, 2) + kind, static_cast<int>(argument(4)));
    if (kind == 'c') return hostFormatted(format + kind, static_cast<int>(argument(4)));
    if (among("eEfFgGaA")) return hostFormatted(format + kind, std::bit_cast<double>(argument(8)));
    if (kind == 'p') return hostFormatted(format + kind, reinterpret_cast<void*>(argument(8)));
    if (kind != 's') return format_.substr(start, position_ - start);
    const u64 address = argument(8);
    const std::string text =
        address == 0
            ? "(null)"
            : readString(*step_, lane_, address, precision < 0 ? kMostOutputBytes : precision);
    return hostFormatted(format + kind, text.c_str());
  }

  const Step* step_;
  int lane_;
  std::string format_;
  size_t position_ = 0;
  u64 next_;
  int taken_ = 0;
};

}  // namespace

void print(const Step& step) {
  QByteArray& output = step.block.effects->output;
  for (const int lane : Lanes(step.lanes)) {
    Printer printer(step, lane);
    const std::string text = printer.run();
    if (output.size() <= kMostOutputBytes) output.append(text.data(), std::ssize(text));
    for (const Slot& result : step.instruction.call->results) {
      Located to;
      locate(step.with(laneBit(lane)), broadcast(slotAddress(step, result)),
             {Space::Local, 4, 4, true}, to);
      writeBytes(to.data(lane), printer.argumentsTaken(), 4);
      writeBytes(to.states(lane), kAllWritten, 4);
    }
  }
}

void failAssertion(const Step& step) {
  const int lane = firstLane(step.lanes);
  const std::string condition = readString(step, lane, callArgument(step, lane, 0));
  step.fail(Fault::Kind::Assert, lane,
            "fails the assertion `" + QString::fromStdString(condition) + "`.");
}

}  // namespace kernelpad::sim
