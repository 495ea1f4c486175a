#include "ui/shell/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>

#include "core/base/version.h"
#include "ui/kit/icons.h"
#include "ui/kit/pictures.h"
#include "ui/kit/settings_writer.h"
#include "ui/pages/architectures/architectures_page.h"
#include "ui/pages/devices/devices_page.h"
#include "ui/pages/doctor/doctor_page.h"
#include "ui/pages/lessons/lessons_page.h"
#include "ui/pages/machines/machines_page.h"
#include "ui/pages/monitor/monitor_page.h"
#include "ui/pages/monitor/monitor_strip.h"
#include "ui/shell/command_palette.h"
#include "ui/shell/focus_ring.h"
#include "ui/shell/page_rail.h"
#include "ui/shell/settings_dialog.h"
#include "ui/shell/status_line.h"
#include "ui/shell/tab_order.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kGeometryKey = "window/geometry";
constexpr const char* kLayoutKey = "playground/layout";
constexpr const char* kDeviceKey = "playground/device";
constexpr const char* kThemeKey = "window/theme";
constexpr QSize kFirstSize{1320, 720};
constexpr QSize kLeastSize{900, 520};
constexpr int kNoticeMilliseconds = 10'000;

/// The theme must exist before any widget, since it sets the fonts and the style.
QMenuBar& themed(QMainWindow& window) {
  Theme::instance();
  return *window.menuBar();
}

}  // namespace

MainWindow::MainWindow()
    : feed_(session_.machines()),
      actions_(themed(*this)),
      playground_(new PlaygroundPage(session_, actions_)) {
  setWindowTitle("Kernelpad");
  setMinimumSize(kLeastSize);
  setWindowIcon(icon("kernelpad"));
  auto* rail = new PageRail;
  rail->addPage(actions_.showPlayground, playground_);
  rail->addPage(actions_.showMonitor, new MonitorPage(feed_, session_, actions_));
  rail->addPage(actions_.showDevices, new DevicesPage(session_, actions_));
  rail->addPage(actions_.showArchitectures, new ArchitecturesPage(session_));
  rail->addPage(actions_.showLessons, new LessonsPage(session_, tabs(), actions_));
  rail->addPage(actions_.showMachines, new MachinesPage(session_.machines(), actions_));
  rail->addPage(actions_.showDoctor, new DoctorPage(session_, actions_));
  setCentralWidget(rail);
  setStatusBar(new StatusLine(session_));
  auto* strip = new MonitorStrip(feed_, session_);
  statusBar()->addPermanentWidget(strip);
  connect(strip, &QAbstractButton::clicked, actions_.showMonitor, &QAction::trigger);
  connect(&session_, &Session::ranOnGpu, &feed_, &MonitorFeed::noteRun);
  for (const QAction* action : {actions_.openRecording, actions_.openSampleRecording}) {
    connect(action, &QAction::triggered, actions_.showMonitor, &QAction::trigger);
  }
  connect(actions_.measure, &QAction::triggered, actions_.showDevices, &QAction::trigger);

  const auto showNotice = [this](const QString& text) {
    notices_.append(text);
    // Later, so that those of one command stand together, and those of the start in a shown window.
    QTimer::singleShot(0, this, [this] {
      if (!notices_.isEmpty())
        statusBar()->showMessage(std::exchange(notices_, {}).join(' '), kNoticeMilliseconds);
    });
  };
  connect(&tabs(), &DocumentTabs::notice, this, showNotice);
  connect(&session_, &Session::notice, this, showNotice);
  connect(&SettingsWriter::instance(), &SettingsWriter::failed, this, showNotice);
  setAcceptDrops(true);
  qApp->installEventFilter(new FocusRing(this));

  auto* palette = new CommandPalette(*this);
  connect(actions_.palette, &QAction::triggered, palette, [palette] { palette->open({}); });
  connect(actions_.goToLine, &QAction::triggered, palette, [palette] { palette->open(":"); });
  connect(palette, &CommandPalette::placeChosen, this, [this](int line, int column) {
    actions_.showPlayground->trigger();
    tabs().current()->moveCaretTo({line, column});
    tabs().current()->setFocus();
  });
  connect(actions_.settings, &QAction::triggered, this,
          [this] { (new SettingsDialog(*actions_.themes, this))->open(); });
  for (const QAction* action :
       {actions_.run, actions_.sweep, actions_.nextProblem, actions_.assemblyBeside}) {
    connect(action, &QAction::triggered, actions_.showPlayground, &QAction::trigger);
  }
  connect(&tabs(), &DocumentTabs::currentDocumentChanged, actions_.showPlayground,
          &QAction::trigger);
  connect(actions_.present, &QAction::toggled, this, &MainWindow::setPresenting);
  connect(actions_.present, &QAction::toggled, rail, &PageRail::setButtonsHidden);
  connectPictureActions();
  connect(actions_.quit, &QAction::triggered, this, &QWidget::close);
  connect(actions_.about, &QAction::triggered, this, &MainWindow::showAbout);
  connect(actions_.surveyAgain, &QAction::triggered, &session_, &Session::surveyMachine);
  connect(actions_.resetLayout, &QAction::triggered, this,
          [this] { playground_->restoreLayout({}); });
  connect(actions_.themes, &QActionGroup::triggered, this, [this](const QAction* theme) {
    storeSetting(kThemeKey, theme->text());
    chooseTheme(theme->text());
  });
}

// The pages refer to the session and the actions, which go before Qt deletes this window's
// children.
MainWindow::~MainWindow() {
  actions_.present->setChecked(false);
  session_.blockSignals(true);
  tabs().blockSignals(true);
  delete takeCentralWidget();
  delete statusBar();
}

void MainWindow::start(const QStringList& paths) {
  const QSettings settings;
  chooseTheme(settings.value(kThemeKey).toString());
  if (!restoreGeometry(settings.value(kGeometryKey).toByteArray()))
    resize(kFirstSize.boundedTo(screen()->availableSize()));
  session_.setDevice(settings.value(kDeviceKey).toString());
  session_.surveyMachine();
  session_.machines().load();
  tabs().recoverDrafts();
  if (paths.isEmpty()) tabs().reopenFiles();
  for (const QString& path : paths) tabs().open(path);
  if (tabs().count() == 0) tabs().openExample("vector_add.cu");
  show();
  playground_->restoreLayout(settings.value(kLayoutKey).toList());
  tabs().current()->setFocus();
}

void MainWindow::chooseTheme(const QString& name) const {
  for (QAction* theme : actions_.themes->actions()) {
    if (theme->text() != name) continue;
    theme->setChecked(true);
    Theme::instance().choose(static_cast<Theme::Choice>(theme->data().toInt()));
  }
}

void MainWindow::connectPictureActions() {
  const auto withPicture = [this](const auto& use) {
    QWidget* picture = likeliestPicture(*this);
    picture != nullptr ? use(*picture) : emit session_.notice("No chart or warp is in sight.");
  };
  connect(actions_.copyPicture, &QAction::triggered, this,
          [withPicture] { withPicture(copyPicture); });
  connect(
      actions_.savePicture, &QActionGroup::triggered, this, [withPicture](const QAction* format) {
        withPicture([&](QWidget& picture) { savePictureAs(picture, format->data().toString()); });
      });
}

void MainWindow::setPresenting(bool presenting) {
  // Type is of a size that reads well at 1280x720, and as large on any other screen.
  constexpr double kScaleAt720 = 1.4;
  actions_.showPlayground->trigger();
  // A hidden menu bar would take its shortcuts with it.
  menuBar()->setMaximumHeight(presenting ? 0 : QWIDGETSIZE_MAX);
  statusBar()->setHidden(presenting);
  if (presenting) playground_->setPresenting(true);
  Theme::instance().setScale(
      presenting ? kScaleAt720 * std::clamp(std::min(screen()->size().height() / 720.0,
                                                     screen()->size().width() / 1280.0),
                                            1.0, 3.0)
                 : 1);
  if (!presenting) playground_->setPresenting(false);
  if (presenting) state_ = windowState();
  setWindowState(presenting ? Qt::WindowFullScreen : state_);
}

void MainWindow::showAbout() {
  QMessageBox::about(
      this, "About Kernelpad",
      QString(
          "Kernelpad %1 compiles, runs, checks and times CUDA kernels, with no host code.\n\n"
          "It is free software under the GNU General Public License, version 3, and comes with no "
          "warranty. It is built on Qt and QScintilla.")
          .arg(kVersion));
}

bool MainWindow::focusNextPrevChild(bool next) {
  QWidget* neighbour = neighbourOfFocus(*this, next);
  if (neighbour != nullptr) neighbour->setFocus(next ? Qt::TabFocusReason : Qt::BacktabFocusReason);
  return neighbour != nullptr;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  // A copy, or a file manager might take the drop for a move.
  event->setDropAction(Qt::CopyAction);
  event->setAccepted(std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile));
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  for (const QUrl& url : event->mimeData()->urls()) {
    // Later, because a message about a file would hold up the program that is dragging it.
    if (url.isLocalFile())
      QTimer::singleShot(0, this, [this, url] { tabs().open(url.toLocalFile()); });
  }
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(tabs().confirmClosingAll());
  if (!event->isAccepted()) return;
  actions_.present->setChecked(false);
  changeSettings([this](QSettings& settings) {
    settings.setValue(kGeometryKey, saveGeometry());
    settings.setValue(kDeviceKey, session_.chosenDeviceKey());
    settings.setValue(kLayoutKey, playground_->saveLayout());
  });
}

}  // namespace kernelpad::ui
