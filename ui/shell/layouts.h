#pragma once

#include <QActionGroup>
#include <QSettings>

#include "ui/kit/window_part.h"
#include "ui/shell/dock_area.h"

namespace kernelpad::ui {

/// The ready layouts, each as the user has left it, and the commands of the Panes menu.
class Layouts : public QObject, private WindowPart {
 public:
  /// The area owns it, and must have its panes already.
  Layouts(Context& context, DockArea& area);

  void load(const QSettings& settings);
  void store(QSettings& settings);

 private:
  void addCommands();
  void choose(const QString& name);
  void apply();
  void note();

  DockArea& area_;
  QActionGroup* choices_ = new QActionGroup(this);
  QString current_;
  /// By name: the docks' state and the two shares, as the settings hold them.
  QMap<QString, QVariantList> changed_;
  /// The pane that last had the focus or was asked for, which the menu's commands act on.
  Dock* last_ = nullptr;
};

}  // namespace kernelpad::ui
