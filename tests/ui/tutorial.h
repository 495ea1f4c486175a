#pragma once

#include "core/base/files.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/warps/warps_pane.h"

/// For following docs/tutorial.md, in its test and for its pictures.
namespace kernelpad::test {

/// The contents of one of its blocks of code in this language, counted from 0.
inline QString tutorialBlock(const QString& language, int number) {
  const QString page = resource("manual/docs/tutorial.md");
  return page.section("```" + language + '\n', number + 1).section("```", 0, 0);
}

/// Presses F10 until the Warps pane's caption has these words, and gives the caption.
inline QString stepToCaption(WindowDriver& driver, const QString& words) {
  for (int step = 0; step < 200; ++step) {
    WindowDriver::waitFor([&] { return !driver.named<ui::WarpsPane>("Warps").busy(); });
    QString caption = driver.named<ui::WarpPicture>("Warp").scene().caption;
    if (caption.contains(words)) return caption;
    driver.press(Qt::Key_F10);
  }
  qFatal("The warp never came to \"%s\".", qPrintable(words));
}

}  // namespace kernelpad::test
