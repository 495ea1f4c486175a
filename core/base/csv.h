#pragma once

#include <QHash>
#include <QStringList>

#include <optional>

/// Comma-separated values, one record a line.
namespace kernelpad::csv {

/// With its line end. A line end within a cell becomes a space.
QString line(const QStringList& cells);
/// Absent if a quote is never closed.
std::optional<QStringList> split(QStringView line, QChar separator = u',');

/// Text that a spreadsheet would take for a formula gets an apostrophe before it.
QString guarded(const QString& text);
QString unguarded(const QString& cell);

/// A table that is built into the program, each row by its headings.
QList<QHash<QString, QString>> resourceTable(const QString& path);

}  // namespace kernelpad::csv
