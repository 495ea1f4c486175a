#include "ui/shell/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>

#include "core/base/version.h"
#include "ui/kit/icons.h"
#include "ui/kit/pictures.h"
#include "ui/kit/settings_writer.h"
#include "ui/shell/command_palette.h"
#include "ui/shell/focus_ring.h"
#include "ui/shell/page_rail.h"
#include "ui/shell/settings_dialog.h"
#include "ui/shell/status_line.h"
#include "ui/shell/tab_order.h"
#include "ui/state/chosen_device.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kGeometryKey = "window/geometry";
constexpr const char* kDeviceKey = "playground/device";
constexpr const char* kThemeKey = "window/theme";
constexpr QSize kFirstSize{1320, 720};
constexpr QSize kLeastSize{900, 520};
constexpr int kNoticeMilliseconds = 10'000;

}  // namespace

MainWindow::MainWindow()
    : context_(std::make_unique<Context>(*this)),
      workbench_(context_->get<Workbench>()),
      commands_(context_->get<Commands>()) {
  Theme::instance();  // before any widget, since it sets the fonts and the style
  setWindowTitle("Kernelpad");
  setMinimumSize(kLeastSize);
  setWindowIcon(icon("kernelpad"));
  setAcceptDrops(true);
  for (const char* title :
       {"&File", "&Edit", "&Run", "&Warp", "&Teach", "&GPU", "&View", "&Panes", "&Help"}) {
    QMenu* menu = commands_.menu(withoutMnemonic(title));
    menu->setTitle(title);
    menuBar()->addMenu(menu);
  }
  // It is made first, and so goes last: every client of a remote machine needs its link.
  context_->get<MachineRoster>();
  setStatusBar(new StatusLine(*context_));

  auto* rail = new PageRail(*context_);
  playground_ = new PlaygroundPage(*context_);
  rail->addPage({"&Playground", 0, "Ctrl+1", "playground"}, playground_);
  for (const auto& [info, make] : registry<PageInfo>()) rail->addPage(info, make(*context_));
  setCentralWidget(rail);

  connect(&workbench_, &Workbench::notified, this, &MainWindow::showNotice);
  connect(&context_->get<MachineRoster>(), &MachineRoster::notice, &workbench_, &Workbench::notify);
  connect(&SettingsWriter::instance(), &SettingsWriter::failed, this, &MainWindow::showNotice);
  qApp->installEventFilter(new FocusRing(this));
  addCommands();
  addPictureCommands();
}

// The pages refer to the context, which goes before Qt deletes this window's children.
MainWindow::~MainWindow() {
  commands_.action("present")->setChecked(false);
  disconnect(qApp, nullptr, &playground_->layouts(), nullptr);
  hide();

  tabs().blockSignals(true);
  delete takeCentralWidget();
  delete statusBar();
}

void MainWindow::addCommands() {
  commands_.section("File", 4, this).add("quit", {"&Quit", {{"Ctrl+Q"}}}, [this] { close(); });

  auto* palette = new CommandPalette(*this);
  commands_.section("View", 2, this)
      .add("palette", {"&Command Palette…", {{"Ctrl+Shift+P"}}}, [palette] { palette->open({}); });
  commands_.section("Edit", 3, this).add("goToLine", {"&Go to Line…", {{"Ctrl+G"}}}, [palette] {
    palette->open(":");
  });
  connect(palette, &CommandPalette::placeChosen, this,
          [this](int line, int column) { context_->get<Documents>().goTo({line, column}); });

  using Choice = Theme::Choice;
  themes_ = commands_.section("View", 5, this)
                .addChoices("&Theme",
                            {{"System", static_cast<int>(Choice::System)},
                             {"Light", static_cast<int>(Choice::Light)},
                             {"Dark", static_cast<int>(Choice::Dark)}},
                            static_cast<int>(Choice::System), [this](int choice) {
                              storeSetting(kThemeKey, themes_->checkedAction()->text());
                              Theme::instance().choose(static_cast<Choice>(choice));
                            });
  commands_.section("Edit", 5, this).add("settings", {"&Settings…", {{"Ctrl+,"}}}, [this] {
    (new SettingsDialog(*themes_, this))->open();
  });

  const MenuSection teaching = commands_.section("Teach", 2, this);
  connect(teaching.add("present",
                       {"&Present", {{"F11"}}, "Leave", "Full screen, with large type", {}, true}),
          &QAction::toggled, this, &MainWindow::setPresenting);
  teaching.add("guessFirst",
               {.text = "Let the Class &Guess First",
                .brief = "Guess first",
                .toolTip = "While presenting, hide each variant's result until it is revealed",
                .checkable = true});
  commands_.section("Help", 3, this).add("about", {"&About Kernelpad"}, [this] { showAbout(); });
}

void MainWindow::addPictureCommands() {
  const auto withPicture = [this](const std::function<void(QWidget&)>& use) {
    if (QWidget* picture = likeliestPicture(*this)) {
      use(*picture);
    } else {
      workbench_.notify("No chart or warp is in sight.");
    }
  };
  commands_.section("Edit", 2, this)
      .add("copyPicture", {"Copy C&hart or Warp", {{"Ctrl+Shift+C"}}},
           [withPicture] { withPicture(copyPicture); });
  commands_.section("Export", 4, this)
      .addFormats("Chart or Warp", {"png", "svg"}, [withPicture](const QString& suffix) {
        withPicture([&](QWidget& picture) { savePictureAs(picture, suffix); });
      });
}

void MainWindow::start(const QStringList& paths) {
  const QSettings settings;
  for (QAction* theme : themes_->actions()) {
    if (theme->text() != settings.value(kThemeKey).toString()) continue;
    theme->setChecked(true);
    Theme::instance().choose(static_cast<Theme::Choice>(theme->data().toInt()));
  }
  if (!restoreGeometry(settings.value(kGeometryKey).toByteArray()))
    resize(kFirstSize.boundedTo(screen()->availableSize()));
  context_->get<ChosenDevice>().choose(settings.value(kDeviceKey).toString());
  context_->get<Hardware>().survey();
  context_->get<MachineRoster>().load();

  auto& documents = context_->get<Documents>();
  documents.recoverDrafts();
  if (paths.isEmpty()) documents.reopenFiles();
  for (const QString& path : paths) tabs().open(path);
  if (documents.all().isEmpty()) documents.openExample("vector_add.cu");
  show();
  playground_->layouts().load(settings);
  tabs().editor()->setFocus();
}

void MainWindow::showNotice(const QString& text) {
  notices_.append(text);
  // Later, so that those of one command stand together, and those of the start in a shown window.
  QTimer::singleShot(0, this, [this] {
    if (!notices_.isEmpty())
      statusBar()->showMessage(std::exchange(notices_, {}).join(' '), kNoticeMilliseconds);
  });
}

void MainWindow::setPresenting(bool presenting) {
  // Type is of a size that reads well at 1280x720, and as large on any other screen.
  constexpr double kScaleAt720 = 1.4;
  workbench_.show("Playground");
  // A hidden menu bar would take its shortcuts with it.
  menuBar()->setMaximumHeight(presenting ? 0 : QWIDGETSIZE_MAX);
  statusBar()->clearMessage();  // one that came while it was hidden would lie over its labels
  statusBar()->setHidden(presenting);
  if (presenting) workbench_.setPresenting(true);
  Theme::instance().setScale(
      presenting ? kScaleAt720 * std::clamp(std::min(screen()->size().height() / 720.0,
                                                     screen()->size().width() / 1280.0),
                                            1.0, 3.0)
                 : 1);
  if (!presenting) workbench_.setPresenting(false);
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
  QWidget* neighbour = neighbourOf(focusWidget(), *this, next);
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
  commands_.action("present")->setChecked(false);
  changeSettings([this](QSettings& settings) {
    settings.setValue(kGeometryKey, saveGeometry());
    settings.setValue(kDeviceKey, context_->get<ChosenDevice>().chosenKey());
    playground_->layouts().store(settings);
  });
}

}  // namespace kernelpad::ui
