#include "ui/state/transcript.h"

#include <bit>

#include "core/model/execution.h"

namespace kernelpad::ui {
namespace {

/// How many bytes at the end start a character that they do not finish.
qsizetype unfinishedTailOf(const QByteArray& bytes) {
  for (qsizetype count = 1; count <= std::min<qsizetype>(3, bytes.size()); ++count) {
    const int ones = std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - count]));
    if (ones != 1) return ones > count && ones <= 4 ? count : 0;
  }
  return 0;
}

/// Unicode has a picture for each control character.
char16_t visibleFormOf(char16_t unit) {
  if (unit == '\r') return '\n';
  if (unit == 0x7F) return u'␡';
  return unit < ' ' && unit != '\n' && unit != '\t' ? static_cast<char16_t>(u'␀' + unit) : unit;
}

}  // namespace

void Transcript::add(Voice voice, const QByteArray& bytes) {
  Stream& stream = streams_.at(static_cast<size_t>(voice));
  const QByteArray kept = bytes.left(Execution::kMostOutputBytes - stream.bytes);
  stream.bytes += kept.size();
  const QByteArray all = stream.held + kept;
  stream.held = all.right(unfinishedTailOf(all));
  write(voice, all.chopped(stream.held.size()));
}

void Transcript::finish() {
  for (const Voice voice : {Voice::Output, Voice::Errors, Voice::Input})
    write(voice, std::exchange(streams_.at(static_cast<size_t>(voice)).held, {}));
}

void Transcript::write(Voice voice, const QByteArray& bytes) {
  if (bytes.isEmpty()) return;
  bool& afterReturn = streams_.at(static_cast<size_t>(voice)).afterReturn;
  std::u16string shown;
  // Error output has lines of its own, so that a margin can mark them. Input follows its prompt.
  if (column_ > 0 && voice != Voice::Input &&
      (voice == Voice::Errors) != (voices_.back() == static_cast<char>(Voice::Errors))) {
    text_ += '\n';
    voices_ += voices_.back();
    column_ = 0;
  }
  // The first byte keeps Qt from dropping a byte order mark that happens to start this piece.
  for (const char16_t unit :
       QString::fromUtf8(QByteArrayView(' ' + bytes)).toStdU16String().substr(1)) {
    if (std::exchange(afterReturn, unit == '\r') && unit == '\n') continue;
    const char16_t visible = visibleFormOf(unit);
    if (column_ >= kMostLineCharacters && visible != '\n' && !QChar::isLowSurrogate(unit)) {
      shown += '\n';
      column_ = 0;
    }
    shown += visible;
    column_ = visible == '\n' ? 0 : column_ + 1;
  }
  text_ += QStringView(shown).toUtf8();
  voices_.append(text_.size() - voices_.size(), static_cast<char>(voice));
}

}  // namespace kernelpad::ui
