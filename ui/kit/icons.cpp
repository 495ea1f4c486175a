#include "ui/kit/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

#include "core/base/files.h"

namespace kernelpad::ui {
namespace {

class ThemedIcon : public QIconEngine {
 public:
  ThemedIcon(QByteArray svg, Colour meaning) : svg_(std::move(svg)), meaning_(meaning) {}

  QIconEngine* clone() const override { return new ThemedIcon(svg_, meaning_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
             QIcon::State /*state*/) override {
    const QColor ink = colour(mode == QIcon::Disabled ? Colour::Muted : meaning_);
    QSvgRenderer(QByteArray(svg_).replace("currentColor", ink.name().toLatin1()))
        .render(painter, rect);
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap result(size);
    result.fill(Qt::transparent);
    QPainter painter(&result);
    paint(&painter, result.rect(), mode, state);
    return result;
  }

 private:
  QByteArray svg_;
  Colour meaning_;
};

}  // namespace

QIcon icon(const QString& name, Colour meaning) {
  return QIcon(new ThemedIcon(resource("icons/" + name + ".svg"), meaning));
}

}  // namespace kernelpad::ui
