#pragma once

#include <QTextObjectInterface>

#include <functional>

#include "core/base/problem.h"

namespace kernelpad::ui {

/// Something that is drawn within a text.
struct Inset {
  QSizeF size;
  /// From its top. One that has none stands on a line of its own.
  std::optional<double> baseline;
  /// Into a rectangle of `size` at the origin.
  std::function<void(QPainter&)> draw;
};

/// An SVG or any image that Qt reads. An SVG's currentColor is the theme's, and any other figure
/// lies on white. One that refers to another file is refused.
Result<Inset> figureInset(const QString& name, const QByteArray& bytes);
std::optional<Inset> formulaInset(const QString& tex, const QFont& font, bool ownLine);
Inset boxInset(bool ticked, const QFont& font);

/// Draws a document's insets, each no wider than its text.
class TextInsets : public QObject, public QTextObjectInterface {
  Q_OBJECT
  Q_INTERFACES(QTextObjectInterface)

 public:
  /// It is a child of the document.
  explicit TextInsets(QTextDocument& document);

  void clear() { insets_.clear(); }
  /// The format for the one character, QChar::ObjectReplacementCharacter, that stands for it.
  QTextCharFormat add(const Inset& inset, QTextCharFormat format);

  QSizeF intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) override;
  void drawObject(QPainter* painter, const QRectF& rect, QTextDocument* document, int position,
                  const QTextFormat& format) override;

 private:
  QList<Inset> insets_;
};

}  // namespace kernelpad::ui
