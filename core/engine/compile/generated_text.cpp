#include "core/engine/compile/generated_text.h"

namespace kernelpad {
namespace {

constexpr QLatin1String kMarkPrefix("kernelpad/line-");

}  // namespace

GeneratedText& GeneratedText::operator<<(const QByteArray& code) {
  text_ += code;
  return *this;
}

GeneratedText& GeneratedText::operator<<(const Fragment& fragment) {
  mark({fragment.span, fragment.verbatim});
  text_ += fragment.text;
  return at(fragment.span);
}

GeneratedText& GeneratedText::at(SourceSpan span) {
  mark({span, false});
  return *this;
}

void GeneratedText::mark(Origin origin) {
  text_ += "\n#line 1 \"";
  text_.append(kMarkPrefix.data(), kMarkPrefix.size())
      .append(QByteArray::number(origins_.size()))
      .append("\"\n");
  origins_.append(origin);
}

std::optional<qsizetype> GeneratedText::originIndex(const QString& fileName) {
  if (!fileName.startsWith(kMarkPrefix)) return std::nullopt;
  return fileName.mid(kMarkPrefix.size()).toLongLong();
}

}  // namespace kernelpad
