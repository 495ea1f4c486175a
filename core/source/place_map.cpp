#include "core/source/place_map.h"

namespace kernelpad {
namespace {

bool isSpacing(char character) {
  return character == ' ' || character == '\t' || character == '\n';
}

QByteArray withoutSpacing(QByteArray text) { return text.removeIf(isSpacing); }

}  // namespace

PlaceMap::PlaceMap(QByteArray before, QByteArray after, SourceSpan replaced, qsizetype length)
    : before_(std::move(before)),
      after_(std::move(after)),
      replaced_(replaced),
      length_(length),
      onlySpaces_(withoutSpacing(before_.mid(replaced.offset, replaced.length)) ==
                  withoutSpacing(after_.mid(replaced.offset, length))) {}

qsizetype PlaceMap::after(qsizetype place, bool forwards) const {
  if (place < replaced_.offset) return place;
  if (place >= replaced_.end()) return place + length_ - replaced_.length;
  return onlySpaces_ ? atSameCharacter(place, forwards) : onSameLine(place);
}

qsizetype PlaceMap::atSameCharacter(qsizetype place, bool forwards) const {
  qsizetype left = withoutSpacing(before_.mid(replaced_.offset, place - replaced_.offset)).size();
  qsizetype at = replaced_.offset;
  for (; left > 0; ++at) left -= isSpacing(after_[at]) ? 0 : 1;
  while ((forwards || !isSpacing(before_[place])) && at < after_.size() && isSpacing(after_[at]))
    ++at;
  return at;
}

qsizetype PlaceMap::onSameLine(qsizetype place) const {
  const QByteArray head = before_.left(place);
  qsizetype at = 0;
  for (qsizetype lines = head.count('\n'); lines > 0 && after_.indexOf('\n', at) >= 0; --lines)
    at = after_.indexOf('\n', at) + 1;
  const auto continues = [&] { return at < after_.size() && (after_[at] & 0xC0) == 0x80; };
  for (int columns = characterCount(head.sliced(head.lastIndexOf('\n') + 1));
       columns > 0 && at < after_.size() && after_[at] != '\n'; --columns) {
    ++at;
    while (continues()) ++at;
  }
  return at;
}

}  // namespace kernelpad
