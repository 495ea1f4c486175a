#pragma once

#include <QPainter>
#include <QWidget>

#include "ui/kit/theme.h"

namespace kernelpad::ui {

/// Dims what lies under it. An opacity effect would leave the tables' old pixels showing through.
class Veil : public QWidget {
 public:
  Veil() { setAttribute(Qt::WA_TransparentForMouseEvents); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).fillRect(rect(), translucent(Colour::Surface, 0.45F));
  }
};

}  // namespace kernelpad::ui
