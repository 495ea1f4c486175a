#include "ui/pages/monitor/monitor_page.h"

#include <QDateTime>
#include <QFileDialog>
#include <QScrollArea>
#include <QStatusBar>

#include "ui/kit/controls.h"
#include "ui/kit/icons.h"
#include "ui/kit/registry.h"
#include "ui/pages/monitor/monitor_strip.h"
#include "ui/state/current_run.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kSamplePath = ":/recordings/sample.csv";
constexpr const char* kFileFilter = "Recordings (*.csv);;All files (*)";
constexpr std::pair<const char*, int> kSpansMinutes[] = {
    {"1 minute", 1}, {"2 minutes", 2}, {"5 minutes", 5}, {"15 minutes", 15},
    {"1 hour", 60},  {"6 hours", 360}, {"1 day", 1440}};

QString describe(const QString& path, const History& history) {
  const QString date =
      QDateTime::fromMSecsSinceEpoch(history.span().start).date().toString(Qt::ISODate);
  return path == kSamplePath ? "Sample recording of a real GPU, not of this machine"
                             : QString("Recording of %1: %2").arg(date, QFileInfo(path).fileName());
}

}  // namespace

MonitorPage::MonitorPage(Context& context)
    : feed_(context.get<MonitorFeed>()),
      hardware_(context.get<Hardware>()),
      commands_(context.get<Commands>()),
      source_(new PlainLabel),
      states_(new QStackedWidget),
      placeholder_(new Placeholder),
      overview_(new OverviewTable),
      timeline_(new Timeline),
      details_(new GpuDetails) {
  addCommands(context.get<Workbench>());
  makeBar();
  states_->addWidget(placeholder_);
  states_->addWidget(makeBody());
  layout()->addWidget(states_);
  auto* strip = new MonitorStrip(context);
  context.window().statusBar()->addPermanentWidget(strip);
  connect(strip, &QAbstractButton::clicked, commands_.action("showMonitor"), &QAction::trigger);
  connect(&context.get<CurrentRun>(), &CurrentRun::ranOnGpu, &feed_, &MonitorFeed::noteRun);
  connect(&hardware_, &Hardware::surveyStarted, &feed_, &MonitorFeed::retry);
  connect(&feed_, &MonitorFeed::sampled, this, [this] {
    if (heldEnd_) {
      presentSource();
    } else {
      refresh();
    }
  });
  connect(
      &feed_, &MonitorFeed::recordingFailed, this,
      [this](const Problem& problem) {
        commands_.action("record")->setChecked(false);
        tell(this, problem);
      },
      Qt::QueuedConnection);
  connect(zoom_, &QComboBox::currentIndexChanged, this, &MonitorPage::refresh);
  connect(overview_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          &MonitorPage::refresh, Qt::QueuedConnection);
  connect(timeline_, &Timeline::panned, this, &MonitorPage::pan);
  connect(timeline_, &Timeline::zoomed, this, [this](int steps) {
    zoom_->setCurrentIndex(std::clamp(zoom_->currentIndex() + steps, 0, zoom_->count() - 1));
  });
  presentSource();
}

void MonitorPage::makeBar() {
  QHBoxLayout* bar = addBar(*this);
  addButton(*bar, commands_.action("pauseMonitor"));
  zoom_ = addChooser(*bar, "Time span", "How much time the charts show. Drag them to go back.");
  for (const auto& [text, minutes] : kSpansMinutes) zoom_->addItem(text, minutes);
  source_->setAccessibleName("Source of the readings");
  source_->setContentsMargins(kGrid, 0, 0, 0);
  source_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  bar->addWidget(source_, 1);
  reconnect_ = addButton(*bar, commands_.action("reconnectMachines"));
  backToLive_ = addButton(*bar, commands_.action("closeRecording"));
  addButton(*bar, commands_.action("record"));
  addButton(*bar, commands_.action("openRecording"));
}

QWidget* MonitorPage::makeBody() {
  auto* charts = new QScrollArea;
  charts->setFocusPolicy(Qt::NoFocus);  // the charts take it
  charts->setFrameShape(QFrame::NoFrame);
  charts->setWidgetResizable(true);
  charts->setWidget(timeline_);
  auto* lower = new QHBoxLayout;
  lower->addWidget(charts, 1);
  lower->addWidget(separator(Qt::Vertical));
  lower->addWidget(details_);
  QWidget* body = surface();
  auto* rows = new QVBoxLayout(body);
  rows->setContentsMargins({});
  rows->setSpacing(0);
  rows->addWidget(overview_);
  rows->addWidget(separator(Qt::Horizontal));
  rows->addLayout(lower, 1);
  return body;
}

void MonitorPage::addCommands(Workbench& workbench) {
  const MenuSection menu = commands_.section("GPU", 1, this);
  connect(menu.add("pauseMonitor", {.text = "&Pause the Monitor",
                                    .brief = "Pause",
                                    .icon = icon("pause"),
                                    .checkable = true}),
          &QAction::triggered, this, [this](bool paused) {
            heldEnd_ = paused ? std::optional(shownSpan().end) : std::nullopt;
            refresh();
          });
  connect(menu.add("record",
                   {.text = "&Record…", .icon = icon("record", Colour::Bad), .checkable = true}),
          &QAction::triggered, this, &MonitorPage::setRecording);
  menu.add("openRecording", {"&Open Recording…", {}, "Open recording…"}, [this, &workbench] {
    workbench.show("Monitor");
    const QString path = QFileDialog::getOpenFileName(this, "Open Recording", {}, kFileFilter);
    if (!path.isEmpty()) openRecording(path);
  });
  menu.add("openSampleRecording",
           {"Open the &Sample Recording", {}, "Show a recording of a real GPU"},
           [this, &workbench] {
             workbench.show("Monitor");
             openRecording(kSamplePath);
           });
  menu.add("closeRecording", {"&Close Recording", {}, "Close recording"}, [this] {
    recording_.reset();
    heldEnd_.reset();
    refresh();
  });
  menu.add("reconnectMachines",
           {"Connect the Monitor's Machines A&gain",
            {},
            "Connect again",
            "Connect the machines whose readings have stopped"},
           [this] { feed_.connectAbsentMachines(); });
}

void MonitorPage::protectFiles(ProtectedFiles& files) const {
  if (const QString path = feed_.recordingPath(); !path.isEmpty())
    files.add(path, "the recording that is being made");
  if (recording_) files.add(recordingPath_, "the recording that is open");
}

void MonitorPage::showEvent(QShowEvent* /*event*/) {
  feed_.setPageShown(!recording_);
  refresh();
}

void MonitorPage::hideEvent(QHideEvent* /*event*/) { feed_.setPageShown(false); }

void MonitorPage::setRecording(bool on) {
  feed_.stopRecording();
  const QString path =
      on ? chooseFileToWrite(this, {"Record To", "gpus.csv", kFileFilter}) : QString();
  if (const Result<void> started = path.isEmpty() ? Result<void>() : feed_.startRecording(path);
      !started)
    tell(this, started.error());
  presentSource();
}

void MonitorPage::openRecording(const QString& path) {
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

void MonitorPage::showRecording(History history, const QString& path) {
  recording_ = std::move(history);
  recordingPath_ = path;
  heldEnd_ = recording_->span().end;
  int zoom = 0;
  while (zoom + 1 < zoom_->count() &&
         zoom_->itemData(zoom).toLongLong() * 60'000 < recording_->span().length())
    ++zoom;
  zoom_->setCurrentIndex(zoom);
  refresh();
}

TimeSpan MonitorPage::shownSpan() const {
  const qint64 end = heldEnd_.value_or(history().span().end);
  return {end - zoom_->currentData().toLongLong() * 60'000, end};
}

void MonitorPage::pan(qint64 milliseconds) {
  const TimeSpan all = history().span();
  const qint64 earliest = std::min(all.end, all.start + shownSpan().length());
  heldEnd_ = std::clamp(shownSpan().end + milliseconds, earliest, all.end);
  if (!recording_ && heldEnd_ == all.end && milliseconds > 0) heldEnd_.reset();
  refresh();
}

void MonitorPage::presentSource() {
  const bool live = !recording_ && !history().gpus().isEmpty();
  const QString target = feed_.recordingPath();
  const QStringList absent = live ? feed_.absentMachines() : QStringList();
  const bool anyLive = std::ranges::any_of(history().gpus(), [&](const GpuHistory& gpu) {
    return !absent.contains(gpu.latest().machine);
  });
  QStringList parts;
  if (anyLive) parts.append(heldEnd_ ? "Paused; readings are still kept" : "Live");
  if (!absent.isEmpty()) parts.append("Not connected: " + absent.join(", "));
  QString text = parts.join(". ");
  if (!target.isEmpty()) text += ". Recording to " + QFileInfo(target).fileName();
  if (feed_.problem()) text = feed_.problem()->message;
  if (!live) text = recording_ ? describe(recordingPath_, *recording_) : QString();
  source_->setText(reading_.valid() ? "Reading the recording…" : text);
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
  reconnect_->setVisible(commands_.action("reconnectMachines")->isEnabled());
  backToLive_->setVisible(recording_.has_value());
  zoom_->setEnabled(!history().gpus().isEmpty());
}

void MonitorPage::refresh() {
  presentSource();
  if (!isVisible()) return;
  if (std::exchange(showedRecording_, recording_.has_value()) != recording_.has_value())
    feed_.setPageShown(!recording_);
  const QList<GpuHistory>& gpus = history().gpus();
  states_->setCurrentIndex(gpus.isEmpty() ? 0 : 1);
  if (gpus.isEmpty()) {
    const std::optional<Problem> problem = feed_.problem();
    placeholder_->present(problem ? problem->message + '\n' + problem->remedy : "Looking for GPUs…",
                          problem ? commands_.action("openSampleRecording") : nullptr);
    return;
  }
  const int chosen =
      std::clamp(overview_->currentIndex().row(), 0, static_cast<int>(gpus.size()) - 1);
  overview_->present(history(), recording_ ? QList<DeviceInfo>() : hardware_.devices());
  if (gpus.size() > 1 && overview_->currentIndex().row() != chosen) overview_->selectRow(chosen);
  timeline_->present(gpus[chosen], shownSpan(), !heldEnd_);
  details_->present(gpus[chosen], recording_.has_value());
}

const Registration<MonitorPage> kMonitorPage(PageInfo{"&Monitor", 10, "Ctrl+2", "monitor"});

}  // namespace kernelpad::ui
