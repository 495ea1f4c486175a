#include <QMenu>
#include <QMenuBar>
#include <QToolButton>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/shell/focus_ring.h"
#include "ui/state/debugger.h"

namespace kernelpad::test {

/// What every page and pane must do: fit a small laptop, and work by keyboard alone.
class WholeWindowTest : public QObject {
  Q_OBJECT

  /// 1366x768, less a title bar and a panel.
  static constexpr QSize kSmallScreen{1366, 700};

  static QString nameOf(const QWidget& widget) {
    const auto* button = qobject_cast<const QAbstractButton*>(&widget);
    if (!widget.accessibleName().isEmpty()) return widget.accessibleName();
    return button != nullptr ? button->text() : QString();
  }

  static QList<QWidget*> controlsOf(const QWidget& window) {
    QList<QWidget*> controls = window.findChildren<QWidget*>();
    controls.removeIf([](const QWidget* widget) {
      return !widget->isVisible() || !widget->isEnabled() || widget->focusProxy() != nullptr ||
             (widget->focusPolicy() & Qt::TabFocus) == 0;
    });
    return controls;
  }

  static bool showsFocus(const QWidget& widget) {
    const QList<QWidget*> rings =
        widget.window()->findChildren<QWidget*>(ui::FocusRing::kObjectName);
    const QRect place(widget.mapTo(widget.window(), QPoint()), widget.size());
    return widget.testAttribute(Qt::WA_InputMethodEnabled) ||
           std::ranges::any_of(rings, [&](const QWidget* ring) {
             return ring->isVisible() && place.contains(ring->geometry());
           });
  }

  static QStringList flawsOf(WindowDriver& driver) {
    QStringList flaws;
    if (driver.window.size() != kSmallScreen) flaws << "the window has grown";
    QSet<const QWidget*> reached;
    const QList<QWidget*> controls = controlsOf(driver.window);
    for (qsizetype step = 0; step < 2 * controls.size(); ++step) {
      const bool editing = driver.editor().hasFocus();
      driver.press(editing ? Qt::Key_F7 : Qt::Key_Tab);
      reached.insert(driver.window.focusWidget());
      QApplication::processEvents();
      if (!showsFocus(*driver.window.focusWidget()))
        flaws << nameOf(*driver.window.focusWidget()) + " does not show the focus";
    }
    for (const QWidget* control : controls) {
      const QString name = nameOf(*control) + " (" + control->metaObject()->className() + ')';
      if (nameOf(*control).isEmpty()) flaws << name + " has no accessible name";
      if (!reached.contains(control)) flaws << name + " is not reached by Tab";
      // Qt gives the arrows of a full tab bar a width of its own.
      if (qobject_cast<const QAbstractButton*>(control) != nullptr &&
          !control->parent()->inherits("QTabBar") && control->width() < control->sizeHint().width())
        flaws << name + " is clipped";
    }
    return flaws;
  }

  static QStringList sharedMnemonicsIn(const QList<QAction*>& actions) {
    QStringList clashes;
    QSet<QKeySequence> taken;
    for (const QAction* action : actions) {
      const QKeySequence key = QKeySequence::mnemonic(action->text());
      if (!key.isEmpty() && taken.contains(key)) clashes << action->text();
      taken.insert(key);
      if (const QMenu* menu = QMenu::menuInAction(action))
        clashes << sharedMnemonicsIn(menu->actions());
    }
    return clashes;
  }

 private slots:
  void everyPageAndPaneFitsAndIsReachedByKeys() {
    const StandIns libraries({}, {"nvml"});
    WindowDriver driver({examplePath("transpose.cu")});
    driver.window.resize(kSmallScreen);
    QVERIFY(driver.runAndWait());
    QList<QAction*> views = driver.command("layoutWrite").actionGroup()->actions().mid(1);
    views << &driver.command("layoutWrite");
    for (const auto& pane : ui::registry<ui::PaneInfo>())
      views << &driver.command("show" + ui::withoutMnemonic(pane.info.title));
    QStringList flaws;
    for (QAction* view : views + driver.command("showPlayground").actionGroup()->actions().mid(1)) {
      view->trigger();
      QTest::qWait(400);  // for what a pane asks a worker
      QVERIFY(WindowDriver::waitFor([&] { return !driver.state<ui::Debugger>().busy(); }));
      // The page is built anew for each tool that answers.
      if (view->iconText() == "Doctor")
        QVERIFY(WindowDriver::waitFor([&] {
          return driver.visibleText().contains("clang-format") &&
                 driver.visibleText().contains("Python");
        }));
      driver.takePicture("whole-" + view->iconText());
      for (const QString& flaw : flawsOf(driver)) flaws << view->iconText() + ": " + flaw;
    }
    for (const QString& flaw : std::as_const(flaws)) qWarning("%s", qPrintable(flaw));
    QCOMPARE(flaws.size(), 0);
    QCOMPARE(driver.state<ui::Commands>().missing(), QStringList());
    QCOMPARE(driver.document().text(), exampleText("transpose.cu"));
  }

  void noTwoCommandsShareAKey() {
    WindowDriver driver;
    QCOMPARE(sharedMnemonicsIn(driver.window.menuBar()->actions()).join(", "), "");
    QSet<QKeySequence> taken;
    for (const QAction* action : driver.window.findChildren<QAction*>()) {
      for (const QKeySequence& keys : action->shortcuts()) {
        QVERIFY2(!taken.contains(keys), qPrintable(action->text()));
        taken.insert(keys);
      }
    }
  }

  void runFindsAnNvrtcThatWasInstalledSince() {
    std::optional<ScopedVariable> nowhere(std::in_place, "KERNELPAD_CUDA_PATH", "/none");
    WindowDriver driver;
    QVERIFY(driver.runAndWait() && !driver.document().result());
    nowhere.reset();
    QVERIFY(driver.runAndWait() && driver.document().result()->ok());
  }
};

KERNELPAD_SUITE(WholeWindowTest)

}  // namespace kernelpad::test

#include "whole_window_test.moc"
