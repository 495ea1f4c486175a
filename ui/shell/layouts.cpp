#include "ui/shell/layouts.h"

#include <QApplication>
#include <QDataStream>

#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

struct ReadyLayout {
  QString name;
  /// Groups of tabs, from the top.
  QList<QStringList> beside;
  QStringList below;
  /// Each is 0 for the usual.
  double shareBeside = 0;
  double shareBelow = 0;
  /// Panes that it does not name open in its last group beside the code.
  bool othersBeside = false;
};

/// Problems and Output open below the code in each, while they have something to show.
QList<ReadyLayout> readyLayouts() {
  return {
      {"Write", {{"Result"}}, {}},
      {"Debug", {{"Warps", "Result"}, {"Variables"}}, {"Buffers"}, 0.5},
      {"Tune", {{"Result"}, {"Causes", "Assembly"}}, {"History", "Sweep", "Traffic", "Figures"}},
      // At 1366x768 only the result is short enough to leave 20 lines of code above it.
      {"Learn", {{"Lesson"}, {"Buffers", "Warps", "Marks"}}, {"Result"}, 0.44, 0.34, true},
      {"Program", {{"Program", "Result"}}, {"Timeline"}}};
}

constexpr const char* kCurrentLayoutKey = "layouts/current";
constexpr const char* kKeptOpenKey = "layouts/keptOpen";
/// Release 0.2.0 had two splitters, and whether the assembly was beside the code.
constexpr const char* kSplittersKey = "playground/layout";

/// Of the second of a splitter's two widgets; 0 if the state is no such splitter's.
double shareInSplitter(const QVariant& state) {
  QDataStream stream(state.toByteArray());
  std::array<qint32, 5> fields{};  // a mark, a version, a count and the sizes
  for (qint32& field : fields) stream >> field;
  const bool valid = fields[2] == 2 && fields[3] > 0 && fields[4] > 0;
  return valid ? fields[4] / (static_cast<double>(fields[3]) + fields[4]) : 0;
}

double usableShare(double share) { return share > 0 && share < 1 ? share : 0; }

}  // namespace

Layouts::Layouts(Context& context, DockArea& area)
    : QObject(&area), WindowPart(context), area_(area) {
  addCommands();
  connect(&workbench_, &Workbench::layoutWanted, this, &Layouts::choose);
  connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*old*/, QWidget* now) {
    for (Dock* dock : area_.docks()) {
      if (now != nullptr && dock->isAncestorOf(now)) last_ = dock;
    }
  });
}

void Layouts::addCommands() {
  for (Dock* dock : area_.docks()) {
    const PaneInfo& info = dock->info();
    commands_.section("Panes", 1, this)
        .add("show" + dock->objectName(), {info.title, {{info.key}}}, [this, dock] {
          workbench_.show(dock->objectName());
          if (workbench_.presenting()) return;
          dock->keptOpen = !dock->filled;
          dock->takeFocus();
          last_ = dock;
        });
    connect(dock->toggleViewAction(), &QAction::toggled, this, [dock] {
      if (dock->isHidden()) dock->keptOpen = false;
    });
  }

  // None of these may disturb the layout that a presentation will go back to.
  auto* arranging = new QActionGroup(this);
  arranging->setExclusive(false);
  connect(&workbench_, &Workbench::presentingChanged, this, [this, arranging] {
    for (QActionGroup* group : {arranging, choices_}) group->setEnabled(!workbench_.presenting());
  });
  const auto addTo = [&](QActionGroup* group, int section, const QString& id,
                         const Command& command, const auto& act) {
    group->addAction(commands_.section("Panes", section, this).add(id, command, [this, act] {
      workbench_.show("Playground");
      act();
    }));
  };
  const auto onLast = [this](const auto& act) {
    return [this, act] {
      if (last_ != nullptr && last_->inFront()) {
        act(*last_);
      } else {
        workbench_.notify("First choose a pane, with a click or from the Panes menu.");
      }
    };
  };
  addTo(arranging, 2, "floatPane", {"Float or Dock the Pane", {{"Ctrl+Shift+F"}}},
        onLast([this](Dock& dock) {
          dock.setFloating(!dock.isFloating());
          // Exactly over its place, it would not seem to have moved.
          if (dock.isFloating()) dock.move(dock.pos() - QPoint(2 * kGrid, 2 * kGrid));
          area_.open(dock);
          dock.takeFocus();
        }));
  addTo(arranging, 2, "movePane", {"Move the Pane Beside or Below the Code", {{"Ctrl+Shift+M"}}},
        onLast([this](Dock& dock) {
          area_.moveAcross(dock);
          dock.takeFocus();
        }));
  addTo(arranging, 2, "closePane", {"Close the Pane", {{"Ctrl+Shift+W"}}},
        onLast([](Dock& dock) { dock.close(); }));
  addTo(arranging, 2, "assemblyBeside", {"Assembl&y Beside the Code", {{"Ctrl+B"}}}, [this] {
    Dock& dock = area_.get("Assembly");
    if (dock.inFront() || area_.dockWidgetArea(&dock) != Qt::RightDockWidgetArea)
      area_.moveAcross(dock);
    area_.open(dock);
  });

  for (const ReadyLayout& layout : readyLayouts()) {
    const QString number = QString::number(choices_->actions().size() + 1);
    addTo(choices_, 3, "layout" + layout.name,
          {.text = "Layout &" + number + ": " + layout.name,
           .keys = {{"Ctrl+Alt+" + number}},
           .brief = layout.name,
           .checkable = true},
          [this, name = layout.name] { choose(name); });
  }
  addTo(arranging, 3, "resetLayout", {"Reset This Layout"}, [this] {
    changed_.remove(current_);
    for (Dock* dock : area_.docks()) dock->keptOpen = false;
    apply();
  });
}

void Layouts::choose(const QString& name) {
  if (workbench_.presenting() || name == current_) return;
  note();
  current_ = name;
  apply();
}

void Layouts::note() {
  changed_[current_] = {area_.saveState(), area_.shares().beside, area_.shares().below};
}

void Layouts::apply() {
  const QList<ReadyLayout> all = readyLayouts();
  auto layout = std::ranges::find(all, current_, &ReadyLayout::name);
  if (layout == all.end()) layout = all.begin();
  current_ = layout->name;
  choices_->actions().at(layout - all.begin())->setChecked(true);

  const QPointer<QWidget> focused = area_.window()->focusWidget();
  const QVariantList own =
      changed_.value(current_, {QByteArray(), layout->shareBeside, layout->shareBelow});
  area_.setShares({usableShare(own.value(1).toDouble()), usableShare(own.value(2).toDouble())});
  area_.arrange(layout->beside, layout->below, layout->othersBeside);
  area_.restore(own.value(0).toByteArray());
  if (focused && focused->isVisible()) focused->setFocus();
}

void Layouts::load(const QSettings& settings) {
  for (const ReadyLayout& layout : readyLayouts()) {
    if (const QString key = "layouts/" + layout.name; settings.contains(key))
      changed_[layout.name] = settings.value(key).toList();
  }
  current_ = settings.value(kCurrentLayoutKey).toString();
  for (Dock* dock : area_.docks())
    dock->keptOpen = settings.value(kKeptOpenKey).toStringList().contains(dock->objectName());
  apply();

  const QVariantList splitters = settings.value(kSplittersKey).toList();
  if (settings.contains(kCurrentLayoutKey) || splitters.isEmpty()) return;
  area_.setShares({shareInSplitter(splitters.value(0)), shareInSplitter(splitters.value(1))});
  if (splitters.value(2).toBool()) area_.moveAcross(area_.get("Assembly"));
}

void Layouts::store(QSettings& settings) {
  note();
  for (const auto& [name, state] : changed_.asKeyValueRange())
    settings.setValue("layouts/" + name, state);
  settings.setValue(kCurrentLayoutKey, current_);
  QStringList keptOpen;
  for (const Dock* dock : area_.docks()) {
    if (dock->keptOpen && dock->info().closedWhileEmpty) keptOpen.append(dock->objectName());
  }
  settings.setValue(kKeptOpenKey, keptOpen);
}

}  // namespace kernelpad::ui
