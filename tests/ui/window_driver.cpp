#include "tests/ui/window_driver.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QDeadlineTimer>
#include <QFileDialog>
#include <QLabel>
#include <QSettings>
#include <QTest>

#include "core/storage/data_folder.h"

namespace kernelpad::test {

TestApplication::TestApplication(int& argc, char** argv) {
  if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("LC_ALL", "C.UTF-8");
  qputenv("XDG_DATA_HOME", settings_.path().toUtf8());
  qputenv("XDG_CACHE_HOME", settings_.filePath("cache").toUtf8());
  qputenv("XDG_RUNTIME_DIR", settings_.path().toUtf8());
  // No notification may reach the user's desktop. The tests that want a bus or clangd start them.
  qputenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=" + settings_.filePath("bus").toUtf8());
  qputenv("KERNELPAD_CLANGD", settings_.filePath("no-clangd").toUtf8());
  application_ = std::make_unique<QApplication>(argc, argv);
  QApplication::setOrganizationName("kernelpad");
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings_.path());
}

WindowDriver::WindowDriver(const QStringList& paths, Past past) {
  if (past == Past::Forget) {
    QDir(dataFolder("drafts")).removeRecursively();
    for (const char* key : {"files/open", "playground/device", "layouts", "progress"})
      QSettings().remove(key);
  }
  window.start(paths);
  window.resize(1320, 720);  // wider than the offscreen platform's screen
  window.activateWindow();
  if (!QTest::qWaitForWindowActive(&window) || !waitUntilIdle())
    qFatal("The window did not start.");
}

QAction& WindowDriver::command(const QString& id) const {
  QAction* action = state<ui::Commands>().action(id);
  if (action->text().isEmpty()) qFatal("No command is named %s", qPrintable(id));
  return *action;
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  // Closing a dialog does not give the focus back where there is no window manager.
  window.activateWindow();
  waitFor([this] { return window.isActiveWindow(); });
  QTest::keyClick(window.focusWidget(), key, modifiers);
}

void WindowDriver::type(const QString& text) { QTest::keyClicks(window.focusWidget(), text); }

void WindowDriver::select(const QString& text) const {
  if (!editor().findFirst(text, false, true, false, true, true, 0, 0))
    qFatal("The editor has no %s", qPrintable(text));
}

void WindowDriver::showPane(const QString& title) const {
  state<ui::Workbench>().show(title);
  for (QTabWidget* tabs : window.findChildren<QTabWidget*>()) {
    for (int at = 0; at < tabs->count(); ++at) {
      if (tabs->isVisible() && tabs->tabText(at).startsWith(title)) tabs->setCurrentIndex(at);
    }
  }
}

void WindowDriver::chooseLesson(const QString& title) {
  press(Qt::Key_5, Qt::ControlModifier);
  const QStringList listed = rows("Lessons");
  QStringList matching =
      listed.filter(QRegularExpression("^ *" + QRegularExpression::escape(title + '|')));
  matching += listed.filter(title);
  if (matching.isEmpty()) qFatal("No lesson is named %s", qPrintable(title));
  table("Lessons").setCurrentIndex(
      table("Lessons").model()->index(static_cast<int>(listed.indexOf(matching.first())), 0));
}

void WindowDriver::choose(const QString& name, const QString& text) const {
  auto& box = named<QComboBox>(name);
  box.setCurrentIndex(box.findText(text, Qt::MatchStartsWith));
  if (box.currentIndex() < 0) qFatal("%s has no %s", qPrintable(name), qPrintable(text));
  emit box.activated(box.currentIndex());
}

void WindowDriver::takePicture(const QString& name) {
  if (!qEnvironmentVariableIsSet("KERNELPAD_PICTURES")) return;
  for (const auto& [choice, suffix] : {std::pair{ui::Theme::Choice::Dark, "-dark.png"},
                                       {ui::Theme::Choice::Light, "-light.png"}}) {
    ui::Theme::instance().choose(choice);
    QTest::qWait(300);
    // None is active after a dialog, where there is no window manager.
    QWidget* active = QApplication::activeWindow();
    if (!(active != nullptr ? active : &window)
             ->grab()
             .save(qEnvironmentVariable("KERNELPAD_PICTURES") + '/' + name + suffix))
      qFatal("%s cannot be written", qPrintable(name));
  }
}

bool WindowDriver::waitFor(const std::function<bool()>& done) {
  const QDeadlineTimer deadline(std::chrono::minutes(1));
  QTimer wake;
  wake.start(100);
  while (!done() && !deadline.hasExpired()) {
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }
  return done();
}

bool WindowDriver::waitUntilIdle() const {
  const auto& run = state<ui::CurrentRun>();
  return waitFor([&] { return !run.preparing() && !run.running(); });
}

bool WindowDriver::runAndWait() {
  press(Qt::Key_Return, Qt::ControlModifier);
  return waitUntilIdle();
}

QString WindowDriver::label(const QString& name) const {
  const auto& found = named<QLabel>(name);
  return found.isVisible() ? found.text() : QString();
}

ui::Table& WindowDriver::table(const QString& name) const { return named<ui::Table>(name); }

QStringList WindowDriver::rows(const QString& name) const {
  const QAbstractItemModel& model = *table(name).model();
  QStringList lines;
  for (int row = 0; row < model.rowCount(); ++row) {
    QStringList cells;
    for (int column = 0; column < model.columnCount(); ++column)
      cells.append(model.index(row, column).data().toString());
    lines.append(cells.join('|'));
  }
  return lines;
}

QString WindowDriver::visibleText() const {
  QStringList texts;
  for (const QLabel* found : window.findChildren<QLabel*>()) {
    if (found->isVisible()) texts.append(found->text());
  }
  return texts.join('\n');
}

void WindowDriver::chooseNextFile(const QString& path) {
  QTimer::singleShot(0, [path] {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr) qFatal("No dialog asks for a file.");
    dialog->setOption(QFileDialog::DontConfirmOverwrite);
    dialog->selectFile(path);
    static_cast<QDialog*>(dialog)->accept();
  });
}

void WindowDriver::answerNextQuestion(QMessageBox::StandardButton button) {
  asked.clear();
  auto* watch = new QTimer(&window);
  watch->callOnTimeout([this, watch, button] {
    const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
    if (box == nullptr) return;
    watch->stop();
    asked = box->text();
    box->button(button)->click();
  });
  watch->start(10);
}

}  // namespace kernelpad::test
