#include "ui/shell/dock_area.h"

#include <QChildEvent>
#include <QLayout>
#include <QTabBar>

#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

constexpr Qt::DockWidgetArea kBeside = Qt::RightDockWidgetArea;
constexpr Qt::DockWidgetArea kBelow = Qt::BottomDockWidgetArea;

}  // namespace

DockArea::DockArea(QWidget* code) {
  setWindowFlags(Qt::Widget);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setDocumentMode(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  setCorner(Qt::TopRightCorner, kBeside);
  code->setMinimumSize(32 * kGrid, 14 * kGrid);
  setCentralWidget(code);
}

Dock* DockArea::add(const PaneInfo& info, QWidget* pane) {
  Dock* dock = docks_.emplace_back(new Dock(info, pane, *this));
  dock->hide();
  connect(dock, &QDockWidget::visibilityChanged, this, &DockArea::sightChanged,
          Qt::QueuedConnection);
  return dock;
}

Dock* DockArea::find(const QString& title) const {
  return findChild<Dock*>(title, Qt::FindDirectChildrenOnly);
}

Dock& DockArea::get(const QString& title) const {
  Dock* dock = find(title);
  if (dock == nullptr) qFatal("No pane has the title %s.", qPrintable(title));
  return *dock;
}

Dock* DockArea::frontIn(Qt::DockWidgetArea area) const {
  const auto found = std::ranges::find_if(docks_, [&](Dock* dock) {
    return dock->inFront() && !dock->isFloating() && dockWidgetArea(dock) == area;
  });
  return found != docks_.end() ? *found : nullptr;
}

void DockArea::arrange(const QList<QStringList>& beside, const QStringList& below,
                       bool othersBeside) {
  const QList<QStringList> named = beside + QList<QStringList>{below};
  QList<QStringList> groups = named;
  for (Dock* dock : std::as_const(docks_)) {
    dock->setFloating(false);
    removeDockWidget(dock);
    const QString title = dock->objectName();
    if (std::ranges::any_of(named, [&](const QStringList& each) { return each.contains(title); }))
      continue;
    qsizetype group = dock->info().area == kBeside ? 0 : beside.size();
    if (othersBeside && (group == 0 || !dock->info().closedWhileEmpty)) group = beside.size() - 1;
    groups[group].append(title);
  }
  for (const QStringList& group : std::as_const(groups))
    addDockWidget(&group == &groups.last() ? kBelow : kBeside, &get(group.first()), Qt::Vertical);
  for (const QStringList& group : std::as_const(groups)) {
    for (const QString& title : group.sliced(1)) tabifyDockWidget(&get(group.first()), &get(title));
  }
  QList<QDockWidget*> stacked;
  for (const QStringList& group : named) {
    for (const QString& title : group) get(title).show();
    if (!group.isEmpty()) get(group.first()).bringToFront();
    if (&group != &named.last()) stacked.append(&get(group.first()));
  }
  resizeDocks(stacked, QList<int>(stacked.size(), height()), Qt::Vertical);
  followContents();
}

void DockArea::restore(const QByteArray& state) {
  restoreState(state);
  followContents();
}

void DockArea::followContents() {
  for (Dock* dock : std::as_const(docks_)) {
    if (dock->info().closedWhileEmpty) setFilled(*dock, dock->filled);
  }
  fit();
}

void DockArea::open(Dock& dock) {
  dock.bringToFront();
  fit();
}

void DockArea::offer(Dock& dock) {
  if (only_ != nullptr) return;
  QList<Dock*> inSight = docks_;
  inSight.removeIf([](const Dock* each) { return !each->inFront(); });
  // Qt tells of no tabs while only one of them is open.
  dock.show();
  layout()->activate();
  Dock* front = nullptr;
  for (QDockWidget* other : tabifiedDockWidgets(&dock)) {
    if (inSight.contains(other)) front = static_cast<Dock*>(other);
  }
  // A pane that opened by itself gives way, but of two such the first in the menu matters more.
  const bool givesWay =
      front == nullptr ||
      (front->info().closedWhileEmpty &&
       (!dock.info().closedWhileEmpty || dock.info().order < front->info().order));
  open(givesWay ? dock : *front);
}

void DockArea::setFilled(Dock& dock, bool filled) {
  dock.filled = filled;
  if (only_ != nullptr || dock.isFloating()) return;
  if (filled && dock.isHidden()) offer(dock);
  if (!filled && !dock.keptOpen) dock.hide();
}

void DockArea::moveAcross(Dock& dock) {
  const bool wasBeside = !dock.isFloating() && dockWidgetArea(&dock) == kBeside;
  dock.setFloating(false);
  removeDockWidget(&dock);
  Dock* other = frontIn(wasBeside ? kBelow : kBeside);
  const auto below =
      std::ranges::find(docks_, kBelow, [this](Dock* each) { return dockWidgetArea(each); });
  addDockWidget(wasBeside ? kBelow : kBeside, &dock, Qt::Vertical);
  if (wasBeside && below != docks_.end())
    tabifyDockWidget(other != nullptr ? other : *below, &dock);
  open(dock);
  if (!wasBeside && other != nullptr)
    resizeDocks({other, &dock}, {height() / 3, height() * 2 / 3}, Qt::Vertical);
}

void DockArea::showOnly(Dock* dock) {
  if (dock == only_) return;
  if (only_ == nullptr) {
    beforeOnly_ = saveState();
  } else {
    const std::unique_ptr<QWidget> blank(only_->titleBarWidget());
    only_->setTitleBarWidget(nullptr);
  }
  only_ = dock;
  for (Dock* each : std::as_const(docks_)) each->hide();
  if (dock == nullptr) {
    restore(beforeOnly_);
    return;
  }
  dock->setFloating(false);
  removeDockWidget(dock);
  addDockWidget(kBeside, dock);
  auto* blank = new QWidget;
  (new QHBoxLayout(blank))->setContentsMargins({});
  dock->setTitleBarWidget(blank);
  open(*dock);
}

void DockArea::setShares(Shares shares) {
  shares_ = shares;
  fit();
}

QSize DockArea::extents() const {
  // The result's tables need this much, and get it unless the code would have less than half.
  const double leastBeside = std::min(0.5 * width(), 54.0 * kGrid);
  const double beside = only_ != nullptr ? 0.43 : shares_.beside;
  const bool tall = std::ranges::any_of(docks_, [this](Dock* dock) {
    return dock->info().tall && !dock->isHidden() && !dock->isFloating() &&
           dockWidgetArea(dock) == kBelow;
  });
  const double usual =
      std::min(tall ? 0.5 * height() : 0.33 * height(), (tall ? 48.0 : 25) * kGrid);
  return {qRound(beside > 0 ? beside * width() : std::max(leastBeside, 0.42 * width())),
          qRound(shares_.below > 0 ? shares_.below * height() : usual)};
}

void DockArea::fit() {
  // In a narrow window the panes below take the whole width, if what is beside can spare the
  // height.
  QList<Dock*> beside = docks_;
  beside.removeIf([this](Dock* dock) {
    return !dock->inFront() || dock->isFloating() || dockWidgetArea(dock) != kBeside;
  });
  const bool spans = width() < 120 * kGrid && beside.size() == 1 && !beside.first()->info().tall;
  setCorner(Qt::BottomRightCorner, spans ? kBelow : kBeside);
  layout()->activate();
  if (Dock* dock = frontIn(kBeside)) resizeDocks({dock}, {extents().width()}, Qt::Horizontal);
  if (Dock* dock = frontIn(kBelow)) resizeDocks({dock}, {extents().height()}, Qt::Vertical);
  layout()->activate();
}

void DockArea::noteDrag() {
  const QRect code = centralWidget()->geometry();
  const QSize actual(width() - code.right() - 2, height() - code.bottom() - 2);
  if (only_ != nullptr) return;
  if (frontIn(kBeside) != nullptr && actual.width() != extents().width())
    shares_.beside = static_cast<double>(actual.width()) / width();
  if (frontIn(kBelow) != nullptr && actual.height() != extents().height())
    shares_.below = static_cast<double>(actual.height()) / height();
}

bool DockArea::event(QEvent* event) {
  const bool handled = QMainWindow::event(event);
  if (event->type() == QEvent::Resize || event->type() == QEvent::Show) fit();
  // Qt accepts the release that ends the drag of a separator.
  if (event->type() == QEvent::MouseButtonRelease && event->isAccepted()) noteDrag();
  if (event->type() == QEvent::ChildPolished) {
    if (auto* tabs = qobject_cast<QTabBar*>(static_cast<QChildEvent*>(event)->child())) {
      tabs->setAccessibleName("Panes");
      // Each pane has keys of its own, and Qt keeps spare bars out of sight but not hidden.
      tabs->setFocusPolicy(Qt::NoFocus);
      tabs->setExpanding(false);
      tabs->setElideMode(Qt::ElideNone);
      tabs->setUsesScrollButtons(true);
    }
  }
  return handled;
}

}  // namespace kernelpad::ui
