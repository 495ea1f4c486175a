#pragma once

#include <QColor>
#include <QFont>
#include <QObject>

namespace kernelpad::ui {

/// Every colour in the window, by what it means.
enum class Colour {
  Window,
  Surface,
  Separator,
  Hover,
  Selection,
  CurrentLine,
  Text,
  Muted,
  Accent,
  OnAccent,
  Good,
  Warning,
  Bad,
  Keyword,
  Builtin,
  Number,
  String,
  Preprocessor,
  Directive
};

enum class TextSize { Small, Body, Large };

/// The step of the layout's grid, in pixels.
constexpr int kGrid = 8;

class Theme : public QObject {
  Q_OBJECT

 public:
  enum class Choice { System, Light, Dark };

  /// The first call gives the application its style, fonts and palette.
  static Theme& instance();

  Choice choice() const { return choice_; }
  void choose(Choice choice);
  QColor colour(Colour meaning) const;
  /// Of all type: 1, or more while presenting.
  double scale() const { return scale_; }
  void setScale(double scale);

 signals:
  void changed();

 private:
  Theme();

  Choice choice_ = Choice::System;
  bool systemIsDark_;
  double scale_ = 1;
};

inline QColor colour(Colour meaning) { return Theme::instance().colour(meaning); }
QColor translucent(Colour meaning, float opacity);

QFont textFont(TextSize size, bool strong = false);
QFont codeFont();

}  // namespace kernelpad::ui
