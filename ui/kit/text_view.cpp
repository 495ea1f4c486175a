#include "ui/kit/text_view.h"

#include <QWheelEvent>
#include <Qsci/qscicommand.h>
#include <Qsci/qscicommandset.h>

#include "ui/kit/preferences.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

TextView::TextView() {
  setFrameShape(QFrame::NoFrame);
  setUtf8(true);
  setEolMode(EolUnix);
  setExtraAscent(1);
  setExtraDescent(1);
  setScrollWidth(1);
  setScrollWidthTracking(true);
  // Scintilla would take these before the window's actions see them.
  for (const Qt::Key key :
       {Qt::Key_L, Qt::Key_U, Qt::Key_Backslash, Qt::Key_Slash, Qt::Key_Plus, Qt::Key_Minus}) {
    if (QsciCommand* command = standardCommands()->boundTo((Qt::CTRL | key).toCombined()))
      command->setKey(0);
  }
  if (QsciCommand* command = standardCommands()->boundTo(Qt::Key_Escape)) command->setKey(0);
  connect(&Theme::instance(), &Theme::changed, this, &TextView::applyLook);
  connect(&Preferences::instance(), &Preferences::changed, this, &TextView::applyLook);
}

QFont TextView::zoomedFont() {
  QFont font = codeFont();
  font.setPointSizeF(preferences().fontSize * Theme::instance().scale());
  return font;
}

void TextView::applyLook() {
  // What lies beyond the text has the default style.
  SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, colour(Colour::Surface));
  SendScintilla(SCI_STYLESETFORE, STYLE_DEFAULT, colour(Colour::Text));
  setMarginsFont(zoomedFont());
  setMarginsBackgroundColor(colour(Colour::Surface));
  setMarginsForegroundColor(colour(Colour::Muted));
  setCaretForegroundColor(colour(Colour::Text));
  setCaretLineBackgroundColor(colour(Colour::CurrentLine));
  setSelectionBackgroundColor(colour(Colour::Selection));
  resetSelectionForegroundColor();
}

void TextView::resetStyles() {
  const QFont font = zoomedFont();
  SendScintilla(SCI_STYLESETFONT, STYLE_DEFAULT, font.family().toUtf8().constData());
  SendScintilla(SCI_STYLESETSIZE, STYLE_DEFAULT, font.pointSize());
  SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, colour(Colour::Surface));
  SendScintilla(SCI_STYLECLEARALL);
}

void TextView::wheelEvent(QWheelEvent* event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier)) {
    QsciScintilla::wheelEvent(event);
    return;
  }
  wheelAngle_ += event->angleDelta().y();
  Preferences::instance().zoomBy(wheelAngle_ / QWheelEvent::DefaultDeltasPerStep);
  wheelAngle_ %= QWheelEvent::DefaultDeltasPerStep;
}

}  // namespace kernelpad::ui
