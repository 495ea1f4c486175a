#pragma once

#include <QJsonValue>
#include <QStringList>

/// What clangd answers, as plain values. Each function takes any JSON.
namespace kernelpad {

/// Where a name starts. Lines and columns count from 1, in characters.
struct NamePlace {
  QString file;
  int line = 1;
  int column = 1;

  bool operator==(const NamePlace&) const = default;
  bool operator<(const NamePlace& other) const {
    return std::tie(file, line, column) < std::tie(other.file, other.line, other.column);
  }
};

struct Completions {
  QStringList names;
  /// There are more, which a longer start of the word would bring.
  bool cut = false;
};

struct Overload {
  QString form;
  /// Where the argument that is being written stands in `form`. Both are 0 if it has none such.
  qsizetype argumentStart = 0;
  qsizetype argumentEnd = 0;
};

Completions completionsIn(const QJsonValue& answer);
/// The likeliest comes first.
QList<Overload> overloadsIn(const QJsonValue& answer);
/// A name's type, value and declaration, in a few lines of plain text; or empty.
QString hoverTextIn(const QJsonValue& answer);
/// Of a list of locations, or of the changes of a rename. They are in order.
QList<NamePlace> placesIn(const QJsonValue& answer);

}  // namespace kernelpad
