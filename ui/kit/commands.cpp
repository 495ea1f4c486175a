#include "ui/kit/commands.h"

#include <QMainWindow>

namespace kernelpad::ui {
namespace {

constexpr const char* kSectionProperty = "kernelpadSection";

}  // namespace

void MenuSection::insert(QAction* action) const {
  const QList<QAction*> present = menu_.actions();
  const auto numberOf = [](const QAction* each) {
    return each->property(kSectionProperty).toInt();
  };
  QAction* next =
      present.value(std::ranges::upper_bound(present, number_, {}, numberOf) - present.begin());
  // A menu hides the separator before its first section.
  if (!std::ranges::binary_search(present, number_, {}, numberOf))
    menu_.insertSeparator(next)->setProperty(kSectionProperty, number_);
  action->setProperty(kSectionProperty, number_);
  menu_.insertAction(next, action);
}

QAction* MenuSection::add(const QString& id, const Command& command,
                          const std::function<void()>& carryOut) const {
  QAction* action = commands_.action(id);
  action->setText(command.text);
  if (!command.keys.value(0).isEmpty()) action->setShortcuts(command.keys);
  action->setIconText(command.brief);
  action->setIcon(command.icon);
  action->setIconVisibleInMenu(false);
  action->setCheckable(command.checkable);
  const QString key = action->shortcut().toString(QKeySequence::NativeText);
  action->setToolTip((command.toolTip.isEmpty() ? action->iconText() : command.toolTip) +
                     (key.isEmpty() ? QString() : " (" + key + ')'));
  if (carryOut) QObject::connect(action, &QAction::triggered, &owner_, carryOut);
  insert(action);
  return action;
}

QMenu* MenuSection::addMenu(const QString& id, const QString& title) const {
  QMenu* submenu = commands_.menu(id);
  submenu->setTitle(title);
  insert(submenu->menuAction());
  return submenu;
}

QActionGroup* MenuSection::addChoices(const QString& title,
                                      const QList<std::pair<QString, int>>& choices, int initial,
                                      const std::function<void(int)>& choose) const {
  QMenu* submenu = addMenu(title, title);
  auto* group = new QActionGroup(submenu);
  for (const auto& [text, value] : choices) {
    QAction* action = group->addAction(submenu->addAction(text));
    action->setCheckable(true);
    action->setChecked(value == initial);
    action->setData(value);
  }
  QObject::connect(group, &QActionGroup::triggered, &owner_,
                   [choose](const QAction* chosen) { choose(chosen->data().toInt()); });
  return group;
}

QActionGroup* MenuSection::addFormats(const QString& subject, const QStringList& suffixes,
                                      const std::function<void(const QString&)>& write) const {
  auto* group = new QActionGroup(&menu_);
  for (const QString& suffix : suffixes) {
    const QString text = subject + " as " + (suffix == "npy" ? ".npy" : suffix.toUpper()) + "…";
    group->addAction(add(subject + '.' + suffix, {text}, [=] { write(suffix); }));
  }
  return group;
}

Commands::Commands(Context& context) : window_(context.window()) {}

MenuSection Commands::section(const QString& menuId, int number, const QObject* owner) {
  return {*this, *menu(menuId), number, *owner};
}

QAction* Commands::action(const QString& id) {
  QAction*& action = actions_[id];
  if (action == nullptr) action = new QAction(&window_);
  return action;
}

QMenu* Commands::menu(const QString& id) {
  QAction*& action = actions_[id];
  if (action == nullptr) action = (new QMenu(&window_))->menuAction();
  return QMenu::menuInAction(action);
}

QStringList Commands::missing() const {
  QStringList ids = actions_.keys();
  ids.removeIf([this](const QString& id) { return !actions_[id]->text().isEmpty(); });
  return ids;
}

}  // namespace kernelpad::ui
