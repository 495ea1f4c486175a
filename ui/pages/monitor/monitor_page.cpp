#include <QDateTime>
#include <QFileDialog>
#include <QMainWindow>
#include <QStatusBar>

#include <future>

#include "ui/kit/controls.h"
#include "ui/kit/icons.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/pages/monitor/alert_commands.h"
#include "ui/pages/monitor/compact_window.h"
#include "ui/pages/monitor/gpu_details.h"
#include "ui/pages/monitor/monitor_strip.h"
#include "ui/pages/monitor/monitor_tray.h"
#include "ui/pages/monitor/overview_table.h"
#include "ui/pages/monitor/process_table.h"
#include "ui/pages/monitor/timeline.h"
#include "ui/state/current_run.h"
#include "ui/state/hardware.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kSamplePath = ":/recordings/sample.csv";
constexpr const char* kFileFilter = "Recordings (*.csv);;All files (*)";
constexpr std::pair<const char*, int> kSpansMinutes[] = {
    {"1 minute", 1}, {"2 minutes", 2}, {"5 minutes", 5}, {"15 minutes", 15},
    {"1 hour", 60},  {"6 hours", 360}, {"1 day", 1440}};
constexpr const char* kWholeRecording = "Whole recording";

QString describe(const QString& path, const History& history) {
  const QString date =
      QDateTime::fromMSecsSinceEpoch(history.span().start).date().toString(Qt::ISODate);
  return path == kSamplePath ? "Sample recording of a real GPU, not of this machine"
                             : QString("Recording of %1: %2").arg(date, QFileInfo(path).fileName());
}

/// The GPUs as they are now, or as a recording has them.
class MonitorPage : public QWidget, public FileUser, private WindowPart {
 public:
  explicit MonitorPage(Context& context) : WindowPart(context) {
    addCommands();
    makeBar();
    states_->addWidget(makeBody());
    layout()->addWidget(states_);
    auto* strip = new MonitorStrip(context);
    context.window().statusBar()->addPermanentWidget(strip);
    connect(strip, &QAbstractButton::clicked, commands_.action("showMonitor"), &QAction::trigger);
    connect(&context.get<CurrentRun>(), &CurrentRun::ranOnGpu, &feed_, &MonitorFeed::noteRun);
    connect(&hardware_, &Hardware::surveyStarted, &feed_, &MonitorFeed::retry);
    connect(&feed_, &MonitorFeed::sampled, this, [this] {
      if (recording_) {
        presentSource();
      } else {
        refresh();
      }
    });
    alerts_.showElsewhere = std::bind_front(&MonitorTray::showMessage, &tray_);
    connect(processes_, &ProcessTable::chosenChanged, this, &MonitorPage::followProcess);
    connect(timeline_, &Timeline::selectionChanged, this, &MonitorPage::presentDetails);
    const auto reportFailure = [this](const Problem& problem) {
      commands_.action("record")->setChecked(false);
      tell(this, problem);
    };
    connect(&feed_, &MonitorFeed::recordingFailed, this, reportFailure, Qt::QueuedConnection);
    connect(zoom_, &QComboBox::currentIndexChanged, this, &MonitorPage::refresh);
    connect(overview_, &Table::currentRowChanged, this, &MonitorPage::refresh,
            Qt::QueuedConnection);
    connect(timeline_, &Timeline::panned, this, &MonitorPage::pan);
    connect(timeline_, &Timeline::zoomed, this, [this](int steps) {
      zoom_->setCurrentIndex(std::clamp(zoom_->currentIndex() + steps, 0, zoom_->count() - 1));
    });
    presentSource();
  }

  void protectFiles(ProtectedFiles& files) const override {
    if (const QString path = feed_.recordingPath(); !path.isEmpty())
      files.add(path, "the recording that is being made");
    if (recording_) files.add(recordingPath_, "the recording that is open");
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    feed_.setReading(MonitorFeed::Reader::Page, !recording_);
    refresh();
  }

  void resizeEvent(QResizeEvent* /*event*/) override { refresh(); }
  void hideEvent(QHideEvent* /*event*/) override {
    feed_.setReading(MonitorFeed::Reader::Page, false);
  }

 private:
  void makeBar() {
    QHBoxLayout* bar = addBar(*this);
    addButton(*bar, commands_.action("pauseMonitor"));
    zoom_ = addChooser(*bar, "Time span", "How much time the charts show. Drag them to go back.");
    for (const auto& [text, minutes] : kSpansMinutes) zoom_->addItem(text, minutes * 60'000);
    source_->setAccessibleName("Source of the readings");
    source_->setContentsMargins(kGrid, 0, 0, 0);
    source_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    bar->addWidget(source_, 1);
    addOccasionalButton(*bar, commands_.action("reconnectMachines"));
    addOccasionalButton(*bar, commands_.action("closeRecording"));
    addMenuButton(*bar, "Tell me when", alerts_.actions());
    addButton(*bar, commands_.action("compactMonitor"));
    addButton(*bar, commands_.action("record"));
    addButton(*bar, commands_.action("openRecording"));
  }

  QWidget* makeBody() {
    auto* charts = new Scroller(Qt::NoFocus);
    charts->setWidget(timeline_);
    auto* middle = new QWidget;
    QHBoxLayout* row = addRow(*middle);
    row->addWidget(charts, 1);
    addWidgets(*row, {separator(Qt::Vertical), details_});
    parts_ = splitterOf({processes_, middle}, {});
    parts_->setOrientation(Qt::Vertical);
    parts_->setStretchFactor(1, 1);
    connect(parts_, &QSplitter::splitterMoved, this, [this] { dividedByHand_ = true; });
    QWidget* body = surface();
    QVBoxLayout* rows = addColumn(*body);
    addWidgets(*rows, {overview_, separator(Qt::Horizontal)});
    rows->addWidget(parts_, 1);
    return body;
  }

  void addCommands() {
    const MenuSection menu = commands_.section("GPU", 1, this);
    QAction* pause = menu.add(
        "pauseMonitor",
        {.text = "&Pause the Monitor", .brief = "Pause", .icon = icon("pause"), .checkable = true});
    connect(pause, &QAction::triggered, this, [this](bool paused) {
      heldEnd_ = paused ? std::optional(shownSpan().end) : std::nullopt;
      refresh();
    });
    QAction* record = menu.add(
        "record", {.text = "&Record…", .icon = icon("record", Colour::Bad), .checkable = true});
    connect(record, &QAction::triggered, this, &MonitorPage::setRecording);
    menu.add("openRecording", {"&Open Recording…", {}, "Open recording…"}, [this] {
      workbench_.show("Monitor");
      const QString path = QFileDialog::getOpenFileName(this, "Open Recording", {}, kFileFilter);
      if (!path.isEmpty()) openRecording(path);
    });
    menu.add("openSampleRecording",
             {"Open the &Sample Recording", {}, "Show a recording of a real GPU"}, [this] {
               workbench_.show("Monitor");
               openRecording(kSamplePath);
             });
    menu.add("closeRecording", {"&Close Recording", {}, "Close recording"}, [this] {
      closeRecording();
      refresh();
    });
    menu.add("clearSpan", {.text = "C&lear the Selected Span", .icon = icon("close")},
             [this] { timeline_->select({}); });
    commands_.section("Process", 2, this)
        .add("clearProcess", {.text = "&Unselect the Process", .icon = icon("close")},
             [this] { processes_->choose({}); });
    // For the tray and the compact window, which are there while the main one is out of sight.
    connect(raise_, &QAction::triggered, this, [this] {
      QMainWindow& main = context_.window();
      workbench_.show("Monitor");
      main.setWindowState(main.windowState() & ~Qt::WindowMinimized);
      main.raise();
      main.activateWindow();
    });
    menu.add("reconnectMachines",
             {.text = "Connect the Monitor's Machines A&gain",
              .brief = "Connect again",
              .toolTip = "Connect the machines whose readings have stopped"},
             [this] { feed_.connectAbsentMachines(); });
  }

  void setRecording(bool on) {
    feed_.stopRecording();
    if (on)
      writeChosenFile(this, {"Record To", "gpus.csv", kFileFilter},
                      std::bind_front(&MonitorFeed::startRecording, &feed_));
    presentSource();
  }

  /// It is read on another thread, and shown when that is done.
  void openRecording(const QString& path) {
    if (reading_.valid()) return;
    reading_ = std::async(std::launch::async, [this, path] {
      QMetaObject::invokeMethod(
          this,
          [this, path, read = readRecording(path)] {
            reading_.get();
            presentSource();
            if (read) {
              showRecording(*read, path);
            } else {
              tell(this, read.error());
            }
          },
          Qt::QueuedConnection);
    });
    presentSource();
  }

  void closeRecording() {
    recording_.reset();
    heldEnd_.reset();
    timeline_->select({});
    const QSignalBlocker quiet(zoom_);
    zoom_->removeItem(zoom_->findText(kWholeRecording));
    zoom_->setCurrentIndex(0);
  }

  void showRecording(History history, const QString& path) {
    closeRecording();
    processes_->choose({});
    recording_ = std::move(history);
    recordingPath_ = path;
    heldEnd_ = recording_->span().end;
    const qint64 length = std::max<qint64>(1000, recording_->span().length());
    int place = 0;
    while (place < zoom_->count() && zoom_->itemData(place).toLongLong() < length) ++place;
    zoom_->insertItem(place, kWholeRecording, length);
    zoom_->setCurrentIndex(place);
    refresh();
  }

  /// Shows the GPU that it uses.
  void followProcess() {
    const QList<GpuHistory>& gpus = history().gpus();
    for (int row = 0; row < gpus.size(); ++row) {
      if (gpus.size() > 1 && hasChosenProcess(gpus[row])) overview_->selectRow(row);
    }
    refresh();
  }

  bool hasChosenProcess(const GpuHistory& gpu) const {
    const std::optional<ProcessOnGpu>& chosen = processes_->chosen();
    return chosen && chosen->gpu == gpu.latest().index &&
           chosen->process.machine == gpu.latest().machine;
  }

  int shownRow() const {
    return std::clamp(overview_->currentIndex().row(), 0,
                      static_cast<int>(history().gpus().size()) - 1);
  }

  /// Null unless the chosen process is on the GPU that is shown.
  const ProcessHistory::Track* shownProcess() const {
    return hasChosenProcess(history().gpus()[shownRow()])
               ? feed_.processes().find(*processes_->chosen())
               : nullptr;
  }

  void presentDetails() {
    commands_.action("clearSpan")->setEnabled(timeline_->selection().has_value());
    commands_.action("clearProcess")->setEnabled(processes_->chosen().has_value());
    if (history().gpus().isEmpty()) return;
    details_->present(history().gpus()[shownRow()], timeline_->selection(), shownProcess());
    // The errors are in the charts too.
    details_->setHidden(width() < 120 * kGrid && !timeline_->selection() && !processes_->chosen());
  }

  TimeSpan shownSpan() const {
    const qint64 end = heldEnd_.value_or(history().span().end);
    return {end - zoom_->currentData().toLongLong(), end};
  }

  void pan(qint64 milliseconds) {
    const TimeSpan all = history().span();
    const qint64 earliest = std::min(all.end, all.start + shownSpan().length());
    heldEnd_ = std::clamp(shownSpan().end + milliseconds, earliest, all.end);
    if (!recording_ && heldEnd_ == all.end && milliseconds > 0) heldEnd_.reset();
    refresh();
  }

  void presentSource() {
    const bool live = !recording_ && !history().gpus().isEmpty();
    const QString target = feed_.recordingPath();
    const QStringList absent = live ? feed_.absentMachines() : QStringList();
    const bool anyLive = std::ranges::any_of(history().gpus(), [&](const GpuHistory& gpu) {
      return !absent.contains(gpu.latest().machine);
    });
    QStringList parts;
    if (anyLive) parts.append(heldEnd_ ? "The charts are paused" : "Live");
    if (!absent.isEmpty()) parts.append("Not connected: " + absent.join(", "));
    if (std::ranges::any_of(absent, std::bind_front(&MachineRoster::reconnects, &machines_)))
      parts.append("Trying again");
    QString text = parts.join(". ");
    if (!target.isEmpty()) text += ". Recording to " + QFileInfo(target).fileName();
    if (feed_.problem()) text = feed_.problem()->message;
    if (!live) text = recording_ ? describe(recordingPath_, *recording_) : QString();
    source_->setText(reading_.valid() ? "Reading the recording…" : text);
    source_->setToolTip(plainToolTip(text));
    const Colour tone =
        recording_ || feed_.problem() || !absent.isEmpty() ? Colour::Warning : Colour::Muted;
    source_->setColour(tone);
    commands_.action("pauseMonitor")->setEnabled(live);
    commands_.action("pauseMonitor")->setChecked(live && heldEnd_);
    commands_.action("record")->setEnabled(!feed_.history().gpus().isEmpty());
    commands_.action("record")->setChecked(!target.isEmpty());
    commands_.action("record")->setIconText(target.isEmpty() ? "Record…" : "Stop recording");
    commands_.action("closeRecording")->setEnabled(recording_.has_value());
    commands_.action("reconnectMachines")->setEnabled(std::ranges::any_of(absent, Link::named));
    zoom_->setEnabled(!history().gpus().isEmpty());
  }

  void refresh() {
    presentSource();
    if (!isVisible()) return;
    if (std::exchange(showedRecording_, recording_.has_value()) != recording_.has_value())
      feed_.setReading(MonitorFeed::Reader::Page, !recording_);
    const QList<GpuHistory>& gpus = history().gpus();
    states_->setEmpty(gpus.isEmpty());
    if (gpus.isEmpty()) {
      const std::optional<Problem> problem = feed_.problem();
      states_->setPlaceholder(
          problem ? problem->message + '\n' + problem->remedy : "Looking for GPUs…",
          problem ? commands_.action("openSampleRecording") : nullptr);
      return;
    }
    const int chosen = shownRow();
    overview_->present(history(), recording_ ? QList<DeviceInfo>() : hardware_.devices());
    if (gpus.size() > 1 && overview_->currentIndex().row() != chosen) overview_->selectRow(chosen);
    timeline_->present(gpus[chosen], shownSpan(), !heldEnd_, shownProcess());
    processes_->setHidden(recording_.has_value());
    if (!recording_) processes_->present(gpus, gpus[chosen].latest());
    presentDetails();
    if (dividedByHand_) return;
    const int upper = std::min(processes_->fullHeight(), parts_->height() * 2 / 5);
    parts_->setSizes({upper, parts_->height() - parts_->handleWidth() - upper});
  }

  const History& history() const { return recording_ ? *recording_ : feed_.history(); }

  MonitorFeed& feed_ = context_.get<MonitorFeed>();
  const Hardware& hardware_ = context_.get<Hardware>();
  const MachineRoster& machines_ = context_.get<MachineRoster>();
  PlainLabel* source_ = new PlainLabel;
  QComboBox* zoom_ = nullptr;
  /// The processes above the charts. They get the height that they need, until the user drags.
  QSplitter* parts_ = nullptr;
  bool dividedByHand_ = false;
  PlaceholderStack* states_ = new PlaceholderStack;
  OverviewTable* overview_ = new OverviewTable;
  Timeline* timeline_ = new Timeline;
  GpuDetails* details_ =
      new GpuDetails(commands_.action("clearSpan"), commands_.action("clearProcess"));
  ProcessTable* processes_ = new ProcessTable(context_);
  QAction* raise_ = new QAction("Open the Monitor", this);
  AlertCommands alerts_{context_};
  CompactWindow compact_{context_, *raise_};
  MonitorTray tray_{context_, *raise_};

  std::optional<History> recording_;
  QString recordingPath_;
  bool showedRecording_ = false;
  std::future<void> reading_;
  /// The right edge, while it does not follow the present.
  std::optional<qint64> heldEnd_;
};

const Registration<MonitorPage> kMonitorPage(PageInfo{"&Monitor", 10, "Ctrl+2", "monitor"});

}  // namespace
}  // namespace kernelpad::ui
