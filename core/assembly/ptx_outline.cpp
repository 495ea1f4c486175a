#include "core/assembly/ptx_outline.h"

#include <QRegularExpression>

#include "core/base/compiled_name.h"

namespace kernelpad {
namespace {

/// PTX writes each byte outside ASCII in octal, and a backslash before a quote or a backslash.
QString unescape(const QByteArray& text) {
  QByteArray bytes;
  for (qsizetype at = 0; at < text.size(); ++at) {
    bool octal = false;
    const int value = text[at] == '\\' ? text.mid(at + 1, 3).toInt(&octal, 8) : 0;
    if (text[at] == '\\' && at + 1 < text.size()) at += octal ? 3 : 1;
    bytes += octal ? static_cast<char>(value) : text[at];
  }
  return QString::fromUtf8(bytes);
}

QString fileNumberOf(const QString& ptx, const QString& sourceName) {
  static const QRegularExpression file(R"re(\.file\s+(\d+) "(.*)")re");
  for (const QRegularExpressionMatch& match : file.globalMatch(ptx)) {
    if (isPathOf(match.captured(2), sourceName)) return match.captured(1);
  }
  return {};
}

}  // namespace

QString pathInPtx(const QString& written) {
  return pathOfCompiledName(unescape(written.toLatin1()));
}

bool isPathOf(const QString& written, const QString& sourceName) {
  const QString path = pathInPtx(written);
  return path == sourceName || path.endsWith('/' + sourceName);
}

std::optional<int> lineNumberIn(const QString& digits) {
  const int line = digits.toInt();
  return line > 0 ? std::optional(line) : std::nullopt;
}

PtxOutline::PtxOutline(const QByteArray& ptx, const QString& sourceName) {
  // A definition ends in "(" or "()"; a declaration of the same kernel has no bracket on its line.
  static const QRegularExpression entry(R"(^(?:\.\w+ )?\.entry ([\w$]+)\()");
  static const QRegularExpression parameter(
      R"(^\s\.param (?:\.align \d+ )?\.(\w+).*_param_\d+(\[\d+\])?)");
  static const QRegularExpression variable(
      R"(^(?:\.visible |\.weak )?\.global .*?\.\w+ (?!__)([A-Za-z_]\w*)[\[ ;])");
  static const QRegularExpression location(
      R"(^\s\.loc\s(\d+) (\d+) \d+(?:.*inlined_at (\d+) (\d+))?)");

  const QString text = QString::fromLatin1(ptx);
  const QString ownFile = fileNumberOf(text, sourceName);
  bool inHead = false;
  int number = 0;
  for (const QString& line : text.split('\n')) {
    ++number;
    if (const auto place = location.match(line); place.hasMatch()) {
      const bool own = place.captured(1) == ownFile;
      if (own || !place.hasCaptured(3) || place.captured(3) == ownFile)
        sourceLines_[number] = lineNumberIn(place.captured(own ? 2 : 4));
      if (std::exchange(inHead, false) && own) entries_.last().line = sourceLines_[number];
    } else if (const auto kernel = entry.match(line); kernel.hasMatch()) {
      entries_.append({kernel.captured(1).toLatin1()});
      inHead = true;
    } else if (const auto type = parameter.match(line); inHead && type.hasMatch()) {
      entries_.last().parameterTypes.append(type.captured(1) + type.captured(2));
    } else if (inHead && line.startsWith(".maxntid ")) {
      entries_.last().mostThreads = line.section(' ', 1, 1).remove(',').toLongLong();
    } else if (const auto global = variable.match(line); global.hasMatch()) {
      variables_.append(global.captured(1).toLatin1());
    } else if (line == "}") {
      inHead = false;
    }
  }
}

std::optional<int> PtxOutline::sourceLine(int ptxLine) const {
  const auto after = sourceLines_.upper_bound(ptxLine);
  return after == sourceLines_.begin() ? std::nullopt : std::prev(after)->second;
}

}  // namespace kernelpad
