#include "core/analysis/sanitizer_log.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>

#include "core/assembly/ptx_outline.h"
#include "core/base/compiled_name.h"
#include "core/base/replacing.h"
#include "core/base/units.h"

namespace kernelpad {
namespace {

/// A finding is a line, and the indented ones after it.
QList<QStringList> findingsIn(const QString& log) {
  const QString prefix = "========= ";
  QList<QStringList> findings;
  for (const QString& line : log.split('\n')) {
    const QString text = line.mid(prefix.size());
    if (!line.startsWith(prefix) || text.trimmed().isEmpty()) continue;
    if (!text.startsWith(' ') || findings.isEmpty()) findings.emplace_back();
    findings.last().append(text.trimmed());
  }
  return findings;
}

/// PTX escapes each byte beyond ASCII in octal, and the sanitizer takes that backslash for the end
/// of a folder's name.
QString pathInLog(const QString& written) {
  static const QRegularExpression letter("/3[0-7]{2}(?:/2[0-7]{2})+");
  return pathInPtx(replacedEach(written, letter, [](const QRegularExpressionMatch& match) {
    return match.captured().replace('/', '\\');
  }));
}

/// The file and the line that end a frame, if any do.
std::optional<PlaceInHeader> placeOfFrame(const QString& frame) {
  static const QRegularExpression place(
      R"((?:^Device Frame:(?=/)| in )(.+?):([1-9]\d{0,8})(?::.*| \[\d+ hazards?\])?$)");
  const QRegularExpressionMatch match = place.match(frame);
  if (!match.hasMatch()) return std::nullopt;
  return PlaceInHeader{pathInLog(match.captured(1)), match.captured(2).toInt()};
}

/// The line of the user's file that ends a frame, if one does.
std::optional<int> lineOfFrame(const QString& frame, const QString& sourceName) {
  const std::optional<PlaceInHeader> place = placeOfFrame(frame);
  if (!place) return std::nullopt;
  // Either may lack its folders. A slash before such a letter may have been merged with its own.
  const QString name = pathOfCompiledName(sourceName).remove('/');
  const QString logged = QString(place->file).remove('/');
  const QFileInfo found(place->file);
  const bool own = logged == name || place->file.endsWith('/' + pathOfCompiledName(sourceName)) ||
                   (found.fileName() == QFileInfo(sourceName).fileName() &&
                    (found.isRelative() || !found.exists()));
  return own ? std::optional(place->line) : std::nullopt;
}

/// Absent for Kernelpad's own headers, which are on no disk, and for the toolkit's: a fault in
/// atomicAdd() is its caller's.
std::optional<PlaceInHeader> headerOfFrame(const QString& frame, const QString& sourceName) {
  std::optional<PlaceInHeader> place = placeOfFrame(frame);
  if (!place || lineOfFrame(frame, sourceName) || !QFileInfo(place->file).isFile() ||
      QFileInfo::exists(place->file.section("/include/", 0, 0) + "/include/cuda_runtime.h"))
    return std::nullopt;
  place->file = compiledNameOf(place->file);
  return place;
}

/// " That is c[1000], and c has 1,000 elements.", or empty if it is far from every buffer.
QString elementAt(quint64 address, const QList<BufferInfo>& buffers) {
  constexpr qint64 kNearBytes = 64 << 10;
  const auto offsetIn = [address](const BufferInfo& buffer) {
    return static_cast<qint64>(address - buffer.address);
  };
  const auto distance = [&](const BufferInfo& buffer) {
    const auto offset = static_cast<double>(offsetIn(buffer));
    return std::max(
        {0.0, -offset, offset - static_cast<double>(buffer.elements() * buffer.elementBytes)});
  };
  const auto nearest = std::ranges::min_element(buffers, {}, distance);
  if (nearest == buffers.end() || distance(*nearest) > kNearBytes) return {};
  const qint64 offset = offsetIn(*nearest);
  const qint64 index =
      (offset < 0 ? offset - nearest->elementBytes + 1 : offset) / nearest->elementBytes;
  return QString(" That is at %1[%2], and %1 has %3.")
      .arg(nearest->name, QString::number(index), units::counted(nearest->elements(), "element"));
}

Fault raceOf(const QStringList& finding, const QString& sourceName) {
  static const QRegularExpression access("(Read|Write) access");
  Fault race{Fault::Kind::Race,
             {},
             lineOfFrame(finding[0], sourceName),
             lineOfFrame(finding.value(1), sourceName)};
  race.warning = finding[0].startsWith("Warning");
  race.inHeader = headerOfFrame(finding[0], sourceName);
  QString where;
  if (const std::optional<PlaceInHeader> other = placeOfFrame(finding.value(1))) {
    where = QString(" on line %1").arg(other->line);
    if (!race.otherLine || race.inHeader) where += " of " + QFileInfo(other->file).fileName();
  }
  race.message = QString("A race in shared memory, between this %1 and a %2%3.")
                     .arg(access.match(finding[0]).captured(1).toLower(),
                          access.match(finding.value(1)).captured(1).toLower(), where);
  return race;
}

Fault faultOf(const QStringList& finding, const QString& sourceName,
              const QList<BufferInfo>& buffers) {
  static const QRegularExpression thread(R"(by thread \(.*\) in block \(.*\))");
  static const QRegularExpression address(
      R"((?:Address|Access (?:at|to)) 0x([0-9a-f]+) is (out of bounds|misaligned))");
  const QString whole = finding.join('\n');
  const QRegularExpressionMatch place = address.match(whole);
  Fault found{Fault::Kind::Other, finding[0]};
  if (found.message.endsWith('.')) found.message.chop(1);
  if (const QString by = thread.match(whole).captured(); !by.isEmpty()) found.message += ", " + by;
  found.message += place.hasMatch() ? ": " + place.captured(2) + '.' : ".";
  if (finding[0].contains("__global__") && place.hasMatch())
    found.message += elementAt(place.captured(1).toULongLong(nullptr, 16), buffers);
  if (finding[0].startsWith("Invalid __") || finding[0].startsWith("Out-of-range"))
    found.kind = Fault::Kind::OutOfBounds;
  if (whole.contains("misaligned", Qt::CaseInsensitive)) found.kind = Fault::Kind::Misaligned;
  if (finding[0].startsWith("Barrier")) found.kind = Fault::Kind::Barrier;
  for (const QString& frame : finding) {
    if (!found.inHeader) found.inHeader = headerOfFrame(frame, sourceName);
    found.line = lineOfFrame(frame, sourceName);
    if (found.line) break;
  }
  return found;
}

}  // namespace

QList<Fault> parseSanitizerLog(const QString& log, const QString& sourceName,
                               const QList<BufferInfo>& buffers) {
  QList<Fault> faults;
  for (const QStringList& finding : findingsIn(log)) {
    const bool isRace = finding[0].contains("Race reported between");
    // The others are the log's frame, and errors of the calls that followed a fault.
    if (!isRace && !finding.value(1).startsWith("at ")) continue;
    const Fault found =
        isRace ? raceOf(finding, sourceName) : faultOf(finding, sourceName, buffers);
    const auto isSame = [&](const Fault& known) {
      return known.kind == found.kind && known.line == found.line &&
             known.otherLine == found.otherLine && known.inHeader == found.inHeader &&
             known.message.section(',', 0, 0) == found.message.section(',', 0, 0);
    };
    if (std::ranges::none_of(faults, isSame)) faults.append(found);
  }
  return faults;
}

}  // namespace kernelpad
