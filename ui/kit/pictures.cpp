#include "ui/kit/pictures.h"

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QMimeData>
#include <QPainter>
#include <QSvgGenerator>

#include "core/base/files.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kPictureProperty = "kernelpadPicture";

void paintOn(QPaintDevice& device, QWidget& widget) {
  QPainter painter(&device);
  painter.fillRect(widget.rect(), colour(Colour::Surface));
  widget.render(&painter, {}, {}, QWidget::DrawChildren);
}

QImage imageOfWidget(QWidget& widget) {
  QImage image(2 * widget.size(), QImage::Format_RGB32);
  image.setDevicePixelRatio(2);
  paintOn(image, widget);
  return image;
}

QByteArray svgOfWidget(QWidget& widget) {
  QBuffer bytes;
  QSvgGenerator svg;
  svg.setOutputDevice(&bytes);
  svg.setResolution(widget.logicalDpiY());
  svg.setSize(widget.size());
  svg.setViewBox(widget.rect());
  svg.setDescription("Made with Kernelpad");
  paintOn(svg, widget);
  return bytes.data();
}

}  // namespace

void offerAsPicture(QWidget& widget) {
  widget.setProperty(kPictureProperty, true);
  widget.setContextMenuPolicy(Qt::CustomContextMenu);
  QObject::connect(&widget, &QWidget::customContextMenuRequested, &widget,
                   [&widget](QPoint position) {
                     QMenu menu;
                     menu.addAction("Copy Picture", [&] { copyPicture(widget); });
                     menu.addAction("Save as PNG…", [&] { savePictureAs(widget, "png"); });
                     menu.addAction("Save as SVG…", [&] { savePictureAs(widget, "svg"); });
                     menu.exec(widget.mapToGlobal(position));
                   });
}

QWidget* likeliestPicture(const QWidget& window) {
  QList<QWidget*> pictures = window.findChildren<QWidget*>();
  pictures.removeIf([](const QWidget* widget) {
    return !widget->isVisible() || !widget->property(kPictureProperty).toBool();
  });
  const auto likeliest = std::ranges::max_element(pictures, {}, [](const QWidget* widget) {
    return std::pair(widget->hasFocus(), widget->width() * widget->height());
  });
  return likeliest != pictures.end() ? *likeliest : nullptr;
}

void copyPicture(QWidget& widget) {
  auto* data = new QMimeData;
  data->setImageData(imageOfWidget(widget));
  data->setData("image/svg+xml", svgOfWidget(widget));
  QGuiApplication::clipboard()->setMimeData(data);
}

Result<void> writePicture(QWidget& widget, const QString& path) {
  return path.endsWith(".svg", Qt::CaseInsensitive) ? writeFile(path, svgOfWidget(widget))
                                                    : writePng(path, imageOfWidget(widget));
}

void savePictureAs(QWidget& widget, const QString& suffix) {
  writeChosenFile(widget.window(), {"Save the Picture", "picture." + suffix, "*." + suffix},
                  [&](const QString& path) { return writePicture(widget, path); });
}

Result<void> writePng(const QString& path, const QImage& image) {
  QBuffer encoded;
  if (!image.save(&encoded, "PNG")) return machineProblem("The picture could not be encoded.");
  return writeFile(path, encoded.data());
}

}  // namespace kernelpad::ui
