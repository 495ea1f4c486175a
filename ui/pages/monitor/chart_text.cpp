#include "ui/pages/monitor/chart_text.h"

#include <QCache>
#include <QCoreApplication>
#include <QStaticText>

namespace kernelpad::ui {

void drawChartText(QPainter& painter, const QRectF& box, Qt::AlignmentFlag alignment,
                   const QString& text) {
  // Its texts hold fonts, which must go before the application does.
  static QCache<std::pair<int, QString>, QStaticText> shaped(512);
  if (shaped.isEmpty()) qAddPostRoutine([] { shaped.clear(); });
  const std::pair key(static_cast<int>(painter.font().weight()), text);
  QStaticText* line = shaped[key];
  if (line == nullptr) {
    line = new QStaticText(text);
    line->setTextFormat(Qt::PlainText);
    line->prepare({}, painter.font());
    shaped.insert(key, line);
  }
  double indent = alignment == Qt::AlignLeft ? 0 : box.width() - line->size().width();
  if (alignment == Qt::AlignHCenter) indent /= 2;
  painter.drawStaticText(qRound(box.left() + indent), qRound(box.top()), *line);
}

}  // namespace kernelpad::ui
