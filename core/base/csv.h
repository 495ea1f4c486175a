#pragma once

#include <QHash>
#include <QStringList>
#include <QTextStream>

#include <optional>

/// Comma-separated values, one record a line.
namespace kernelpad::csv {

/// With its line end. A line end within a cell becomes a space.
QString line(const QStringList& cells);
/// Absent if a quote is never closed.
std::optional<QStringList> split(QStringView line, QChar separator = u',');

/// A number with a decimal point or comma, and perhaps with marks between its thousands, from a
/// table with this separator. Absent if it is none, or if it isAmbiguous().
std::optional<double> number(QString cell, QChar separator);
/// As 1,980 is between commas, and 1.980 between semicolons: the mark may have either meaning.
bool isAmbiguous(const QString& cell, QChar separator);

/// The lines of a file, which end in LF, CR LF or CR.
class LineReader {
 public:
  explicit LineReader(QIODevice& file) : stream_(&file) {}

  bool atEnd() const { return pending_.isEmpty() && stream_.atEnd(); }
  /// A line of tens of thousands of characters comes in parts.
  QString next();

 private:
  QTextStream stream_;
  QString pending_;
};

/// Text that a spreadsheet would take for a formula gets an apostrophe before it.
QString guarded(const QString& text);
QString unguarded(const QString& cell);

/// A table that is built into the program, each row by its headings.
QList<QHash<QString, QString>> resourceTable(const QString& path);

}  // namespace kernelpad::csv
