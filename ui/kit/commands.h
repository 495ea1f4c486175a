#pragma once

#include <QActionGroup>
#include <QMenu>

#include <functional>

#include "ui/kit/context.h"

namespace kernelpad::ui {

struct Command {
  /// As its menu has it.
  QString text;
  QList<QKeySequence> keys;
  /// What a button says, if not the text.
  QString brief;
  QString toolTip;
  QIcon icon;
  bool checkable = false;
};

class Commands;

/// The commands between two separators of a menu. Whoever carries one out adds it.
class MenuSection {
 public:
  MenuSection(Commands& commands, QMenu& menu, int number, const QObject& owner)
      : commands_(commands), menu_(menu), number_(number), owner_(owner) {}

  QAction* add(const QString& id, const Command& command,
               const std::function<void()>& carryOut = {}) const;
  /// A submenu, whose sections are then reached by `id`.
  QMenu* addMenu(const QString& id, const QString& title) const;
  /// A submenu of which one is chosen. Each action has its value as its data.
  QActionGroup* addChoices(const QString& title, const QList<std::pair<QString, int>>& choices,
                           int initial, const std::function<void(int)>& choose) const;
  /// "Result as CSV…" and so on, for each file suffix.
  QActionGroup* addFormats(const QString& subject, const QStringList& suffixes,
                           const std::function<void(const QString& suffix)>& write) const;

 private:
  void insert(QAction* action) const;

  Commands& commands_;
  QMenu& menu_;
  int number_;
  const QObject& owner_;
};

/// Every command of the window, by id. Menus, keys, buttons and the palette all come from here. The
/// window owns the actions and the menus.
class Commands {
 public:
  explicit Commands(Context& context);

  /// Sections stand in the order of their numbers. `owner` is what their handlers refer to.
  MenuSection section(const QString& menuId, int number, const QObject* owner);
  /// Each may be asked for before it is added, so that parts can be made in any order.
  QAction* action(const QString& id);
  QMenu* menu(const QString& id);
  /// Those that were asked for and never added, which is a mistake in an id.
  QStringList missing() const;

 private:
  QWidget& window_;
  QHash<QString, QAction*> actions_;
};

}  // namespace kernelpad::ui
