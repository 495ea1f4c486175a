#pragma once

#include <QHash>
#include <QLabel>

#include "ui/kit/theme.h"

namespace kernelpad::ui {

/// A label that never reads its text as HTML, in a colour that follows the theme.
class PlainLabel : public QLabel {
 public:
  explicit PlainLabel(const QString& text = {}, Colour meaning = Colour::Text,
                      TextSize size = TextSize::Body, bool strong = false);

  void setColour(Colour meaning);
  /// Sets the text, and hides the label while it is empty.
  void present(const QString& text);
  /// Makes it a paragraph that wraps to any width and can be copied from.
  PlainLabel* asParagraph();

  /// Layouts ask this of every paragraph, hidden ones too, whenever anything in the window changes.
  int heightForWidth(int width) const override;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  Colour meaning_;
  mutable QString measuredText_;
  /// Of that text, by width.
  mutable QHash<int, int> heights_;
};

/// An empty label, as asParagraph() makes it.
inline PlainLabel* paragraph(Colour meaning = Colour::Text, TextSize size = TextSize::Body,
                             bool strong = false) {
  return (new PlainLabel(QString(), meaning, size, strong))->asParagraph();
}

/// An empty label for the word or the figure that a view is headed by.
inline PlainLabel* headline() {
  return new PlainLabel(QString(), Colour::Text, TextSize::Large, true);
}

/// A line of 1 px in the separator's colour.
QWidget* separator(Qt::Orientation orientation);

/// Qt reads a tool tip as HTML if it looks like HTML, so users' text is escaped into one.
QString plainToolTip(const QString& text);

}  // namespace kernelpad::ui
