#include "ui/views/text_insets.h"

#include <QBuffer>
#include <QImageReader>
#include <QPainter>
#include <QSvgRenderer>
#include <QTextBlock>
#include <QXmlStreamReader>

#include "ui/kit/theme.h"
#include "ui/views/formula.h"

namespace kernelpad::ui {
namespace {

constexpr int kInsetType = QTextFormat::UserObject;
constexpr int kInsetNumber = QTextFormat::UserProperty;

/// Qt would open whatever file an image or a style sheet names, and draws each <use> anew.
Result<void> checkSvg(const QString& name, const QByteArray& bytes) {
  constexpr int kDeepest = 64;
  QXmlStreamReader xml(bytes);
  // For each open element, the ids of those around it and its own.
  QList<QStringList> open{{}};
  QSet<QString> used;
  QSet<QString> holdingUse;
  while (!xml.atEnd() && open.size() < kDeepest) {
    xml.readNext();
    if (xml.isEndElement()) open.removeLast();
    bool refers =
        xml.isProcessingInstruction() && xml.processingInstructionData().contains(u"href");
    if (xml.isStartElement())
      open.append(open.last() + QStringList{xml.attributes().value("id").toString()});
    for (const QXmlStreamAttribute& each : xml.attributes()) {
      if (each.name() != u"href" || xml.name() == u"a") continue;
      refers = refers || !each.value().startsWith(xml.name() == u"image" ? u"data:" : u"#");
      if (xml.name() != u"use") continue;
      used.insert(each.value().mid(1).toString());
      holdingUse.unite({open.last().begin(), open.last().end()});
    }
    if (refers) return usageProblem(name + " refers to another file, so it is not shown.");
  }
  if (xml.hasError()) return usageProblem(name + " is no SVG. " + xml.errorString());
  if (!xml.atEnd() || used.intersects(holdingUse))
    return usageProblem(name + " is nested too deeply to be shown.");
  return {};
}

}  // namespace

Result<Inset> figureInset(const QString& name, const QByteArray& bytes) {
  const double scale = Theme::instance().scale();
  if (name.endsWith(".svg", Qt::CaseInsensitive)) {
    KERNELPAD_TRY(checkSvg(name, bytes));
    const bool themed = bytes.contains("currentColor");
    const auto svg = std::make_shared<QSvgRenderer>(
        QByteArray(bytes).replace("currentColor", colour(Colour::Text).name().toLatin1()));
    if (svg->defaultSize().isEmpty()) return usageProblem(name + " has nothing that can be drawn.");
    const QRectF area({}, QSizeF(svg->defaultSize()) * scale);
    return Inset{area.size(), {}, [=](QPainter& painter) {
                   if (!themed) painter.fillRect(area, Qt::white);
                   svg->render(&painter, area);
                 }};
  }
  QBuffer buffer;
  buffer.setData(bytes);
  QImageReader reader(&buffer);
  reader.setAutoTransform(true);
  // Its plugin for SVG would not have made the checks above.
  QImage image = reader.format().startsWith("svg") ? QImage() : reader.read();
  if (image.isNull()) return usageProblem(name + " is no image that can be read.");
  constexpr QSize kLargest(1200, 2400);
  if (!QRect({}, kLargest).contains(image.rect()))
    image = image.scaled(kLargest, Qt::KeepAspectRatio, Qt::SmoothTransformation);
  const QRectF area({}, QSizeF(image.size()) * scale);
  return Inset{area.size(), {}, [=](QPainter& painter) {
                 const QSize pixels = painter.deviceTransform().mapRect(area).size().toSize();
                 painter.fillRect(area, Qt::white);
                 painter.drawImage(
                     area, image.scaled(pixels, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
               }};
}

std::optional<Inset> formulaInset(const QString& tex, const QFont& font, bool ownLine) {
  const std::optional<Formula> formula = Formula::set(tex, font, ownLine);
  if (!formula) return std::nullopt;
  const double thickness = QFontInfo(font).pixelSize() / 14.0;
  const double baseline = std::ceil(formula->ascent + thickness);
  return Inset{{formula->width + 1, baseline + formula->descent + thickness},
               ownLine ? std::nullopt : std::optional(baseline),
               [=](QPainter& painter) {
                 painter.setPen(QPen(colour(Colour::Text), thickness));
                 painter.translate(0, baseline);
                 formula->draw(painter);
               }};
}

Inset boxInset(bool ticked, const QFont& font) {
  const double side = QFontInfo(font).pixelSize();
  return {{1.7 * side, side}, 0.86 * side, [=](QPainter& painter) {
            painter.scale(side, side);
            painter.setPen(QPen(colour(ticked ? Colour::Good : Colour::Muted), 0.09));
            painter.setBrush(ticked ? QBrush(colour(Colour::Good)) : QBrush());
            painter.drawRoundedRect(QRectF(0.05, 0.05, 0.92, 0.92), 0.2, 0.2);
            if (!ticked) return;
            painter.setPen(QPen(colour(Colour::Surface), 0.14, Qt::SolidLine, Qt::RoundCap));
            painter.drawPolyline(QPolygonF({{0.26, 0.53}, {0.44, 0.71}, {0.76, 0.32}}));
          }};
}

TextInsets::TextInsets(QTextDocument& document) : QObject(&document) {
  document.documentLayout()->registerHandler(kInsetType, this);
}

QTextCharFormat TextInsets::add(const Inset& inset, QTextCharFormat format) {
  format.setObjectType(kInsetType);
  format.setProperty(kInsetNumber, static_cast<int>(insets_.size()));
  Inset& added = insets_.emplace_back(inset);
  if (!inset.baseline) return format;
  // Only a centred object gets room below the baseline. drawObject() then puts it on that.
  format.setVerticalAlignment(QTextCharFormat::AlignMiddle);
  const QFont font = format.font().resolve(static_cast<QTextDocument*>(parent())->defaultFont());
  const double halfX = QFontMetrics(font).xHeight() / 2.0;
  // A raised figure may reach into the gap between the lines.
  const double above =
      std::ceil(std::max(*inset.baseline - halfX, inset.size.height() - *inset.baseline + halfX));
  added.size.setHeight(2 * above - halfX);
  return format;
}

QSizeF TextInsets::intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) {
  const QSizeF size = insets_.value(format.intProperty(kInsetNumber)).size;
  const QTextBlock block = document->findBlock(position);
  const int indent = block.textList() != nullptr ? 1 : block.blockFormat().indent();
  const double room = document->textWidth() - 2 * document->documentMargin() -
                      block.blockFormat().leftMargin() - indent * document->indentWidth() - 2;
  return room > 0 && size.width() > room ? size * (room / size.width()) : size;
}

void TextInsets::drawObject(QPainter* painter, const QRectF& rect, QTextDocument* document,
                            int position, const QTextFormat& format) {
  const Inset inset = insets_.value(format.intProperty(kInsetNumber));
  if (inset.size.isEmpty()) return;
  const double scale = rect.width() / inset.size.width();
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  QPointF origin = rect.topLeft();
  const QTextBlock block = document->findBlock(position);
  if (const QTextLine line = block.layout()->lineForTextPosition(position - block.position());
      inset.baseline && line.isValid())
    origin.setY(rect.center().y() - line.height() / 2 + line.ascent() - *inset.baseline * scale);
  painter->translate(origin);
  painter->scale(scale, scale);
  inset.draw(*painter);
  painter->restore();
}

}  // namespace kernelpad::ui
