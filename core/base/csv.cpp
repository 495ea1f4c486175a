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
