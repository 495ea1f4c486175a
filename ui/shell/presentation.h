#pragma once

#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>

#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

class PresenterBar;
class Stage;

/// Turns the playground into the code and one view for a projector, and back.
class Presentation : public QObject {
  Q_OBJECT

 public:
  /// It adds the panes to `split`, after the code. `chrome` is what a class need not see.
  Presentation(Session& session, const Actions& actions, QSplitter& split, QTabWidget& panes,
               const QList<QWidget*>& chrome);

  /// For the foot of the page, which takes it over.
  QWidget* bar() const;
  bool active() const { return active_; }
  void setActive(bool active);
  /// By the title of a pane.
  void setView(const QString& name);
  void present(const VariantResult* variant);
  /// Takes the keys back from the code or another page; else it leaves.
  void escape();

 signals:
  void variantChosen(const QString& name);
  void changed();

 private:
  void goTo(const QString& variant);

  Session& session_;
  const Actions& actions_;
  QSplitter& split_;
  QTabWidget& panes_;
  QList<QWidget*> chrome_;
  Stage* stage_;
  /// The panes, or in their place the stage.
  QStackedWidget* views_;
  PresenterBar* bar_;
  bool active_ = false;
  QWidget* paneBefore_ = nullptr;
  /// The one last presented, only to tell when another is opened.
  const Document* document_ = nullptr;
};

}  // namespace kernelpad::ui
