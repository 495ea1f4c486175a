#include "ui/kit/theme.h"

#include <QApplication>
#include <QDir>
#include <QFontDatabase>
#include <QPointer>
#include <QToolTip>
#include <QWidget>

#include "ui/kit/flat_style.h"

namespace kernelpad::ui {
namespace {

struct ColourPair {
  QRgb light;
  QRgb dark;
};

// In the order of Colour. Each text colour has a contrast of 4.5:1 on each background.
constexpr ColourPair kColours[] = {
    {0xf3f4f6, 0x1f2228},  // Window
    {0xffffff, 0x16181d},  // Surface
    {0xd7dae0, 0x363b45},  // Separator
    {0xe7e9ee, 0x2b2f38},  // Hover
    {0xdce8fd, 0x22344f},  // Selection
    {0xf6f8fb, 0x1d2027},  // CurrentLine
    {0x1b1f27, 0xe3e6ec},  // Text
    {0x59616f, 0x9ca5b4},  // Muted
    {0x1f5bcc, 0x74a9ff},  // Accent
    {0xffffff, 0x0e1420},  // OnAccent
    {0x14702f, 0x5fcf80},  // Good
    {0x855600, 0xe6b450},  // Warning
    {0xbb2222, 0xff8580},  // Bad
    {0x8231bf, 0xcb9cf5},  // Keyword
    {0x0a6a7c, 0x5cc8dc},  // Builtin
    {0xa04400, 0xf2a66e},  // Number
    {0x24702c, 0x9ad08a},  // String
    {0xa32a6c, 0xef93c2},  // Preprocessor
    {0x1f5bcc, 0x82b1ff},  // Directive
};
static_assert(std::size(kColours) == static_cast<size_t>(Colour::Directive) + 1);

QPalette paletteOf(const Theme& theme) {
  using P = QPalette;
  QPalette palette(theme.colour(Colour::Window));
  const auto set = [&](Colour meaning, std::initializer_list<P::ColorRole> roles) {
    for (const P::ColorRole role : roles) palette.setColor(role, theme.colour(meaning));
  };
  set(Colour::Window, {P::Window, P::Button, P::AlternateBase, P::ToolTipBase});
  set(Colour::Surface, {P::Base, P::Light});
  set(Colour::Separator, {P::Mid, P::Midlight, P::Dark, P::Shadow});
  set(Colour::Text,
      {P::WindowText, P::Text, P::ButtonText, P::BrightText, P::ToolTipText, P::HighlightedText});
  set(Colour::Muted, {P::PlaceholderText});
  set(Colour::Selection, {P::Highlight});
  set(Colour::Accent, {P::Link, P::LinkVisited});
  for (const P::ColorRole role : {P::WindowText, P::Text, P::ButtonText}) {
    palette.setColor(P::Disabled, role, theme.colour(Colour::Muted));
  }
  return palette;
}

void setUpFonts() {
  // The portable archive brings its own, for machines that have none.
  const QDir bundled(QApplication::applicationDirPath() + "/../fonts");
  for (const QFileInfo& file : bundled.entryInfoList({"*.ttf", "*.otf"}))
    QFontDatabase::addApplicationFont(file.filePath());
  // "Sans Serif" is what Qt answers where no desktop has chosen a font.
  if (QApplication::font().family() == "Sans Serif")
    QApplication::setFont(QFont({"Inter", "Sans Serif"}, 10));
}

}  // namespace

Theme::Theme() : systemIsDark_(QApplication::palette().window().color().lightness() < 128) {
  setUpFonts();
  QApplication::setStyle(newFlatStyle());
  choose(Choice::System);
}

Theme& Theme::instance() {
  static Theme theme;
  return theme;
}

void Theme::choose(Choice choice) {
  choice_ = choice;
  const QPalette palette = paletteOf(*this);
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
  emit changed();
}

void Theme::setScale(double scale) {
  const auto scaled = [ratio = scale / std::exchange(scale_, scale)](QFont font) {
    font.setPointSizeF(font.pointSizeF() * ratio);
    return font;
  };
  QList<std::pair<QPointer<QWidget>, QFont>> own;
  for (QWidget* widget : QApplication::allWidgets()) {
    if (widget->testAttribute(Qt::WA_SetFont)) own.append({widget, scaled(widget->font())});
  }
  QApplication::setFont(scaled(QApplication::font()));
  // Qt posts the new font to the windows, and those who hear `changed` measure with it.
  QApplication::sendPostedEvents(nullptr, QEvent::ApplicationFontChange);
  for (const auto& [widget, font] : std::as_const(own)) {
    if (widget) widget->setFont(font);
  }
  emit changed();
}

QColor Theme::colour(Colour meaning) const {
  const ColourPair& pair = kColours[static_cast<size_t>(meaning)];
  const bool dark = choice_ == Choice::System ? systemIsDark_ : choice_ == Choice::Dark;
  return dark ? pair.dark : pair.light;
}

QColor translucent(Colour meaning, float opacity) {
  QColor ink = colour(meaning);
  ink.setAlphaF(opacity);
  return ink;
}

QFont textFont(TextSize size, bool strong) {
  QFont font = QApplication::font();
  if (size != TextSize::Body)
    font.setPointSizeF(font.pointSizeF() * (size == TextSize::Small ? 0.9 : 2.1));
  if (strong) font.setWeight(QFont::DemiBold);
  return font;
}

QFont codeFont() {
  // It has no ligatures, which would fuse <<< and !=.
  const QString preferred = "DejaVu Sans Mono";
  QFont font = QFontDatabase::hasFamily(preferred)
                   ? QFont(preferred)
                   : QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

}  // namespace kernelpad::ui
