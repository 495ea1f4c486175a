#include "ui/shell/focus_ring.h"

#include <QFocusEvent>
#include <QPainter>

#include "ui/kit/flat_style.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

class Ring : public QWidget {
 public:
  Ring(QWidget* window, Colour ink) : QWidget(window), ink_(ink) {
    setObjectName(FocusRing::kObjectName);
    setAttribute(Qt::WA_TransparentForMouseEvents);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour(ink_), 2));
    painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), 3, 3);
  }

 private:
  Colour ink_;
};

}  // namespace

bool FocusRing::eventFilter(QObject* watched, QEvent* event) {
  if (!watched->isWidgetType()) return false;
  auto* widget = static_cast<QWidget*>(watched);
  const QEvent::Type type = event->type();
  if (type == QEvent::FocusIn) {
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    const bool byTab = reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason;
    if (byTab || widget != surrounded_)
      surround(byTab && !widget->testAttribute(Qt::WA_InputMethodEnabled) ? widget : nullptr);
  } else if (ring_ && (type == QEvent::MouseButtonPress ||
                       (type == QEvent::Hide && widget == surrounded_))) {
    surround(nullptr);
  } else if (ring_ && (type == QEvent::Move || type == QEvent::Resize) &&
             widget->isAncestorOf(surrounded_)) {
    // Later, when the layout has settled.
    QMetaObject::invokeMethod(this, &FocusRing::follow, Qt::QueuedConnection);
  }
  return false;
}

void FocusRing::surround(QWidget* widget) {
  if (QWidget* old = std::exchange(ring_, nullptr)) {
    old->hide();
    old->deleteLater();
  }
  surrounded_ = widget;
  if (widget == nullptr) return;
  const bool onAccent = widget->property(kPrimaryButton).toBool();
  ring_ = new Ring(widget->window(), onAccent ? Colour::Text : Colour::Accent);
  connect(widget, &QObject::destroyed, ring_, &QObject::deleteLater);
  follow();
  ring_->show();
}

void FocusRing::follow() {
  if (!ring_ || !surrounded_) return;
  QRect seen = surrounded_->rect();
  for (const QWidget* widget = surrounded_; !widget->isWindow(); widget = widget->parentWidget())
    seen = seen.translated(widget->pos()) & widget->parentWidget()->rect();
  ring_->setGeometry(seen);
}

}  // namespace kernelpad::ui
