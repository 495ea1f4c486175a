#include "ui/kit/flat_style.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QPainter>
#include <QPainterPath>
#include <QProxyStyle>
#include <QStyleOption>
#include <QWidget>

#include "ui/kit/icons.h"

namespace kernelpad::ui {
namespace {

bool has(const QStyleOption* option, QStyle::State state) {
  return (option->state & state) == state;
}

bool isPrimary(const QStyleOption* option, const QWidget* widget) {
  return widget != nullptr && widget->property(kPrimaryButton).toBool() &&
         has(option, QStyle::State_Enabled);
}

void drawRounded(QPainter* painter, const QRectF& rect, const QColor& fill, const QPen& outline) {
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setBrush(fill);
  painter->setPen(outline);
  painter->drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
  painter->restore();
}

void drawButton(const QStyleOption* option, QPainter* painter, const QWidget* widget) {
  const bool on = has(option, QStyle::State_On);
  const bool pointed = has(option, QStyle::State_MouseOver | QStyle::State_Enabled) ||
                       has(option, QStyle::State_Sunken);
  const bool focused = has(option, QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
  if (isPrimary(option, widget)) {
    const QColor fill = colour(Colour::Accent).darker(pointed ? 112 : 100);
    drawRounded(painter, option->rect, fill, focused ? colour(Colour::Text) : fill);
    return;
  }
  const Colour resting = pointed ? Colour::Hover : Colour::Surface;
  QPen outline(colour(focused ? Colour::Accent : Colour::Separator));
  if (has(option, QStyle::State_AutoRaise) && !focused) outline = Qt::NoPen;
  drawRounded(painter, option->rect, colour(on ? Colour::Selection : resting), outline);
}

void drawScrollBar(const QStyle& style, const QStyleOptionComplex* option, QPainter* painter,
                   const QWidget* widget) {
  painter->fillRect(option->rect, colour(Colour::Surface));
  const QColor handle =
      translucent(Colour::Muted, has(option, QStyle::State_MouseOver) ? 0.7F : 0.35F);
  const QRect slider =
      style.subControlRect(QStyle::CC_ScrollBar, option, QStyle::SC_ScrollBarSlider, widget);
  drawRounded(painter, slider.adjusted(2, 2, -2, -2), handle, Qt::NoPen);
}

/// Above the middle of a heading.
void drawSortArrow(QPainter* painter, const QRectF& heading, bool down) {
  const double middle = heading.center().x();
  const double base = heading.top() + (down ? 1 : 5);
  QPainterPath arrow({middle, heading.top() + (down ? 5 : 1)});
  arrow.lineTo(middle - 4, base);
  arrow.lineTo(middle + 4, base);
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->fillPath(arrow, colour(Colour::Muted));
  painter->restore();
}

bool hasSortArrow(const QStyleOption* option) {
  const auto* heading = qstyleoption_cast<const QStyleOptionHeader*>(option);
  return heading != nullptr && heading->sortIndicator != QStyleOptionHeader::None;
}

bool hasDockTab(const QWidget* dock) {
  const auto* area = dock != nullptr ? qobject_cast<QMainWindow*>(dock->parentWidget()) : nullptr;
  if (area == nullptr || dock->isWindow()) return false;
  const auto others =
      area->tabifiedDockWidgets(static_cast<QDockWidget*>(const_cast<QWidget*>(dock)));
  return !std::ranges::all_of(others, &QWidget::isHidden);
}

class FlatStyle : public QProxyStyle {
 public:
  FlatStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    const QRect rect = option->rect;
    switch (element) {
      case PE_PanelButtonCommand:
      case PE_PanelButtonTool:
        drawButton(option, painter, widget);
        break;
      case PE_FrameLineEdit:
        drawRounded(painter, rect, Qt::transparent,
                    colour(has(option, State_HasFocus) ? Colour::Accent : Colour::Separator));
        break;
      case PE_Frame:
      case PE_FrameDockWidget:
        painter->setPen(colour(Colour::Separator));
        painter->drawRect(rect.adjusted(0, 0, -1, -1));
        break;
      case PE_IndicatorCheckBox:
        // Fusion's outline is darker than the window, and so is lost in the dark theme.
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        drawRounded(painter, rect, Qt::transparent, colour(Colour::Muted));
        break;
      case PE_FrameTabBarBase:
        painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, colour(Colour::Separator));
        break;
      case PE_PanelStatusBar:
        painter->fillRect(rect.left(), rect.top(), rect.width(), 1, colour(Colour::Separator));
        break;
      case PE_IndicatorTabClose:
        icon("close", has(option, State_MouseOver) ? Colour::Text : Colour::Muted)
            .paint(painter, rect);
        break;
      case PE_IndicatorDockWidgetResizeHandle:
        painter->fillRect(rect, colour(Colour::Separator));
        break;
      case PE_PanelScrollAreaCorner:
        painter->fillRect(rect, colour(Colour::Surface));
        break;
      case PE_FrameStatusBarItem:
      case PE_FrameTabWidget:
        break;
      default:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
  }

  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override {
    const QRect rect = option->rect;
    const auto underline = [&](int thickness, Colour meaning) {
      painter->fillRect(rect.left(), rect.bottom() + 1 - thickness, rect.width(), thickness,
                        colour(meaning));
    };
    const auto* tool = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    if (element == CE_TabBarTabShape) {
      if (has(option, State_MouseOver)) painter->fillRect(rect, colour(Colour::Hover));
      if (has(option, State_Selected)) painter->fillRect(rect, colour(Colour::Surface));
      const bool selected = has(option, State_Selected);
      underline(selected ? 2 : 1, selected ? Colour::Accent : Colour::Separator);
    } else if (element == CE_DockWidgetTitle) {
      painter->fillRect(rect, colour(Colour::Window));
      underline(1, Colour::Separator);
      painter->setPen(colour(Colour::Muted));
      painter->setFont(textFont(TextSize::Small, true));
      // A tab already has the name, and the bar is then only a grip.
      painter->drawText(
          rect.adjusted(kGrid, 0, 0, 0), Qt::AlignVCenter,
          hasDockTab(widget) ? "· · ·" : static_cast<const QStyleOptionDockWidget*>(option)->title);
    } else if (element == CE_Header && hasSortArrow(option)) {
      auto plain = *static_cast<const QStyleOptionHeader*>(option);
      const bool down = std::exchange(plain.sortIndicator, QStyleOptionHeader::None) ==
                        QStyleOptionHeader::SortUp;
      QProxyStyle::drawControl(element, &plain, painter, widget);
      drawSortArrow(painter, rect, down);
    } else if (element == CE_HeaderLabel) {
      // Qt takes the side margin from the top and the bottom too, which would cut off descenders.
      auto taller = *static_cast<const QStyleOptionHeader*>(option);
      taller.rect.adjust(0, -kGrid, 0, kGrid);
      QProxyStyle::drawControl(element, &taller, painter, widget);
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
      painter->fillRect(rect, colour(Colour::Surface));
      underline(1, Colour::Separator);
    } else if (element == CE_Splitter) {
      painter->fillRect(rect, colour(Colour::Separator));
    } else if (element == CE_ToolButtonLabel && tool != nullptr) {
      QStyleOptionToolButton label = *tool;
      if (isPrimary(option, widget))
        label.palette.setColor(QPalette::ButtonText, colour(Colour::OnAccent));
      if (label.toolButtonStyle == Qt::ToolButtonTextBesideIcon)
        label.rect.adjust(kGrid / 2, 0, 0, 0);
      if (label.toolButtonStyle == Qt::ToolButtonTextUnderIcon)
        label.rect.adjust(0, kGrid / 2, 0, 0);
      QProxyStyle::drawControl(element, &label, painter, widget);
    } else {
      QProxyStyle::drawControl(element, option, painter, widget);
    }
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                          QPainter* painter, const QWidget* widget) const override {
    if (control == CC_ScrollBar) {
      drawScrollBar(*this, option, painter, widget);
    } else if (control == CC_ComboBox) {
      QStyleOption part = *option;
      part.state.setFlag(State_On, false);
      drawButton(&part, painter, widget);
      part.rect = subControlRect(control, option, SC_ComboBoxArrow, widget).adjusted(2, 0, -4, 0);
      drawPrimitive(PE_IndicatorArrowDown, &part, painter, widget);
    } else if (control == CC_SpinBox) {
      // As with a check box, Fusion's outline is lost in the dark theme.
      QProxyStyle::drawComplexControl(control, option, painter, widget);
      drawRounded(painter, option->rect.adjusted(0, 1, 0, -1), Qt::transparent,
                  colour(has(option, State_HasFocus) ? Colour::Accent : Colour::Separator));
    } else {
      QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
  }

  QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                         const QWidget* widget) const override {
    const QSize natural = QProxyStyle::sizeFromContents(type, option, size, widget);
    const int control = option->fontMetrics.height() + 12;
    switch (type) {
      case CT_ComboBox:
      case CT_PushButton:
      case CT_ToolButton:
        return (natural + QSize(kGrid, 0)).expandedTo({0, control});
      case CT_TabBarTab:
        return {natural.width(), control + 4};
      case CT_ItemViewItem:
        return natural.expandedTo({0, option->fontMetrics.height() + kGrid});
      case CT_HeaderSection:
        // The sort arrow is drawn above the heading, and needs no room beside it.
        return {natural.width() - (hasSortArrow(option) ? natural.height() : 0),
                option->fontMetrics.height() + kGrid};
      default:
        return natural;
    }
  }

  QRect subElementRect(SubElement element, const QStyleOption* option,
                       const QWidget* widget) const override {
    QRect rect = QProxyStyle::subElementRect(element, option, widget);
    // A heading's margin is for its sides only.
    if (element == SE_HeaderLabel) {
      const int height = option->rect.height();
      rect = {rect.left(), option->rect.center().y() + 1 - height / 2, rect.width(), height};
    }
    return rect;
  }

  QIcon standardIcon(StandardPixmap which, const QStyleOption* option,
                     const QWidget* widget) const override {
    if (which == SP_TitleBarCloseButton) return icon("close", Colour::Muted);
    if (which == SP_TitleBarNormalButton) return icon("float", Colour::Muted);
    return QProxyStyle::standardIcon(which, option, widget);
  }

  int pixelMetric(PixelMetric metric, const QStyleOption* option,
                  const QWidget* widget) const override {
    if (metric == PM_SplitterWidth || metric == PM_DockWidgetSeparatorExtent) return 1;
    if (metric == PM_DockWidgetTitleMargin || metric == PM_DockWidgetTitleBarButtonMargin) return 2;
    if (metric == PM_ScrollBarExtent) return 12;
    if (metric == PM_TabBarTabHSpace) return 2 * kGrid;
    // The room on each side of a table's text.
    if (metric == PM_HeaderMargin) return 7;
    if (metric == PM_FocusFrameHMargin) return 6;
    if (metric == PM_TabBarBaseOverlap || metric == PM_TabBarBaseHeight) return 1;
    return QProxyStyle::pixelMetric(metric, option, widget);
  }

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* data) const override {
    if (hint == SH_EtchDisabledText || hint == SH_ComboBox_Popup ||
        hint == SH_DockWidget_ButtonsHaveFrame || hint == SH_DialogButtonBox_ButtonsHaveIcons)
      return 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
  }
};

}  // namespace

QStyle* newFlatStyle() { return new FlatStyle; }

}  // namespace kernelpad::ui
