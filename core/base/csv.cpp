#include "core/base/csv.h"

#include <QRegularExpression>

#include "core/base/files.h"

namespace kernelpad::csv {

QString line(const QStringList& cells) {
  static const QRegularExpression special(R"([,;"\t])");
  QStringList written;
  for (QString cell : cells) {
    cell.replace('\n', ' ').replace('\r', ' ');
    written.append(cell.contains(special) ? '"' + cell.replace('"', R"("")") + '"' : cell);
  }
  return written.join(',') + '\n';
}

std::optional<QStringList> split(QStringView line, QChar separator) {
  QStringList cells(1);
  bool quoted = false;
  for (qsizetype at = 0; at < line.size(); ++at) {
    if (quoted && line.mid(at).startsWith(uR"("")")) {
      cells.last() += line[++at];
    } else if (line[at] == u'"') {
      quoted = !quoted;
    } else if (line[at] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.last() += line[at];
    }
  }
  return quoted ? std::nullopt : std::optional(cells);
}

bool isAmbiguous(const QString& cell, QChar separator) {
  static const QRegularExpression oneGroup(R"(\A[-+]?[1-9]\d{0,2}([.,])\d{3}\z)");
  // Semicolons go with a decimal comma, and the other separators mostly with a point.
  return oneGroup.match(cell).captured(1) == (separator == ';' ? "." : ",");
}

std::optional<double> number(QString cell, QChar separator) {
  static const QRegularExpression grouped(
      R"(\A[-+]?[1-9]\d{0,2}([., '\x{A0}\x{202F}\x{2019}])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d+)?)\z)");
  if (isAmbiguous(cell, separator)) return std::nullopt;
  if (const QRegularExpressionMatch match = grouped.match(cell); match.hasMatch()) {
    const QString mark = match.captured(1);
    const bool decimal = match.captured(2).isEmpty() && (mark == "." || mark == ",");
    if (!decimal) cell.remove(mark);
  }
  bool sound = false;
  const double value = cell.replace(',', '.').toDouble(&sound);
  return sound ? std::optional(value) : std::nullopt;
}

QString LineReader::next() {
  constexpr qsizetype kLongest = 16'000;
  // More than the longest, so that both characters of a CR LF are there.
  if (pending_.size() < kLongest + 2) pending_ += stream_.read(2 * kLongest);
  qsizetype length = 0;
  while (length < std::min(kLongest, pending_.size()) && pending_[length] != '\n' &&
         pending_[length] != '\r')
    ++length;
  QString line = pending_.left(length);
  if (QStringView(pending_).mid(length).startsWith('\r')) ++length;
  if (QStringView(pending_).mid(length).startsWith('\n')) ++length;
  pending_.remove(0, length);
  return line;
}

QString guarded(const QString& text) {
  return !text.isEmpty() && QStringView(u"=+-@\t'").contains(text[0]) ? '\'' + text : text;
}

QString unguarded(const QString& cell) { return cell.startsWith('\'') ? cell.mid(1) : cell; }

QList<QHash<QString, QString>> resourceTable(const QString& path) {
  const QStringList lines = QString::fromUtf8(resource(path)).split('\n', Qt::SkipEmptyParts);
  const QStringList headings = split(lines.first()).value();
  QList<QHash<QString, QString>> rows;
  for (const QString& text : lines.mid(1)) {
    const QStringList cells = split(text).value();
    QHash<QString, QString>& row = rows.emplace_back();
    for (qsizetype at = 0; at < headings.size(); ++at) row.insert(headings[at], cells.value(at));
  }
  return rows;
}

}  // namespace kernelpad::csv
