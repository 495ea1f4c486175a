#pragma once

#include <QFont>
#include <QLineF>
#include <QList>

#include <optional>

class QPainter;

namespace kernelpad::ui {

/// A formula in TeX's notation, set in type. Lengths are pixels from the left end of its baseline.
struct Formula {
  struct Glyphs {
    QPointF at;
    QString text;
    QFont font;
  };

  double width = 0;
  double ascent = 0;
  double descent = 0;
  QList<Glyphs> glyphs;
  QList<QLineF> rules;

  /// One on a line of its own has larger fractions, and limits above and below a sum. Absent if it
  /// has what docs/courses.md does not list, so that nothing is silently left out.
  static std::optional<Formula> set(const QString& tex, const QFont& font, bool ownLine);

  /// With the painter's pen, from its origin.
  void draw(QPainter& painter) const;
  void place(const Formula& part, QPointF at);
};

}  // namespace kernelpad::ui
