#include <QHeaderView>
#include <QJsonDocument>
#include <QProgressBar>

#include "core/base/units.h"
#include "core/jobs/permission.h"
#include "core/jobs/sweep_job.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/report/sweep_text.h"
#include "ui/kit/controls.h"
#include "ui/kit/delay.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/kit/wrapping_bar.h"
#include "ui/panes/sweep/sweep_controls.h"
#include "ui/panes/sweep/sweep_devices_button.h"
#include "ui/panes/sweep/sweep_picture.h"
#include "ui/panes/sweep/sweep_table.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_run.h"
#include "ui/state/task_watcher.h"
#include "ui/state/trust_request.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::ui {
namespace {

/// In a sentence or a few. The table has the rest.
QStringList briefConclusions(const Sweep& sweep) {
  constexpr qsizetype kMostSentences = 3;
  QStringList all = phrases::conclusions(sweep);
  if (all.size() <= kMostSentences) return all;
  return {QString("The table starts with the best point for each of %1.")
              .arg(units::counted(sweep.winners().size(), "size"))};
}

/// Starts sweeps, and shows the last one of the current document.
class SweepPane : public QWidget, private WindowPart {
 public:
  explicit SweepPane(Context& context) : WindowPart(context) {
    addCommands();
    setAccessibleName("Sweep");
    surface(this);
    QVBoxLayout* column = addColumn(*this);
    auto* bar = new WrappingBar(*column);
    controls_ = std::make_unique<SweepControls>(*bar, commands_.action("sweep"),
                                                commands_.action("search"));
    bar->addWidget(devices_);
    addButton(*bar, commands_.action("sweepCounters"));
    addButton(*bar, commands_.action("usePoint"));
    addButton(*bar, commands_.action("exportSweep"));
    progress_->setTextVisible(false);
    progress_->setFixedHeight(kGrid / 2);
    progress_->hide();
    state_->setContentsMargins(kGrid, 0, kGrid, kGrid / 2);
    body_->addWidget(halves_);

    addWidgets(*column, {state_, progress_});
    column->addWidget(body_, 1);

    connectAll(&compile_, {&CurrentCompile::outdated, &CurrentCompile::compiled}, this,
               &SweepPane::followDocument);
    connect(&machines_, &MachineRoster::linksChanged, this, &SweepPane::refresh);
    connect(&TrustedFolders::instance(), &TrustedFolders::changed, this, [this] {
      // The user may have trusted it for another reason, and a sweep can take long.
      if (awaitsTrust()) sweeps_.remove(&compile_.document());
      refresh();
    });
    const auto* hardware = &context.get<Hardware>();
    const auto offerSweep = [this, hardware] {
      for (const char* id : {"sweep", "search"})
        commands_.action(id)->setEnabled(hardware->report() && lease_.claimant().isEmpty());
    };
    connect(hardware, &Hardware::reportChanged, this, offerSweep);
    connect(&lease_, &DeviceLease::claimantChanged, this, offerSweep);
    picture_->onSizeChosen = [this] { offerPoint(); };
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &SweepPane::offerPoint);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    followText();
    refresh();
  }

  void resizeEvent(QResizeEvent* /*event*/) override {
    halves_->setOrientation(height() > width() ? Qt::Vertical : Qt::Horizontal);
  }

 private:
  struct Kept {
    Sweep sweep;
    /// Of the text that it holds for.
    int revision = 0;
  };

  void addCommands() {
    const MenuSection menu = commands_.section("Run", 2, this);
    menu.add("sweep",
             {"S&weep",
              {{"Ctrl+Shift+Return"}, {"F6"}},
              "Sweep",
              "Check and time every combination of the tune lines"},
             [this] { start(false); });
    menu.add("search",
             {"S&earch for the Best",
              {{"Shift+F6"}},
              "Search",
              "Look for the best in a part of the combinations, led by their times"},
             [this] { start(true); });
    menu.add("sweepCounters",
             {.text = "Re&ad Counters in Sweeps",
              .brief = "Counters",
              .toolTip = "Also read the GPU's counters at each point, which takes longer",
              .checkable = true});
    menu.add("usePoint",
             {.text = "&Use the Sweep's Best or Selected Point",
              .brief = "Use the best",
              .toolTip = "Write its values into the file, and run it"},
             [this] { usePoint(); });
    commands_.section("Export", 5, this)
        .add("exportSweep", {"&Sweep…", {}, "Export…", "Write the points as CSV or JSON"}, [this] {
          writeChosenFile(this, {"Export the Sweep", "sweep.csv", "CSV or JSON (*.csv *.json)"},
                          std::bind_front(&SweepPane::exportTo, this));
        });
  }

  /// Null if the current document has none.
  const Kept* kept() const {
    const auto found = sweeps_.find(&compile_.document());
    return found != sweeps_.end() ? &*found : nullptr;
  }

  bool awaitsTrust() const {
    return kept() != nullptr && kept()->sweep.problem && kept()->sweep.problem->lacksPermission;
  }

  void followDocument() {
    const Document* document = &compile_.document();

    const std::tuple now(document, document->revision(), document->compilationIsCurrent());
    const auto before = std::exchange(shown_, now);
    if (before == now) return;
    if (std::get<0>(before) != document) {
      controls_->reset();
      table_->clearSelection();
    }
    if (isVisible() && document->compilationIsCurrent()) followText();
    if (std::get<0>(before) != document) refresh();
    if (!pause_.isActive()) pause_.start();
  }

  void followText() { controls_->follow(compile_.document().name(), compile_.document().utf8()); }

  void start(bool search) {
    workbench_.show("Sweep");
    const Document* document = &compile_.document();
    followText();
    SweepRequest request{compile_.request(CompileGoal::Program), devices_->chosen(),
                         run_.settings()};
    controls_->fillIn(request, search);
    request.counters = commands_.action("sweepCounters")->isChecked();
    if (!sweeps_.contains(document))
      connect(document, &QObject::destroyed, this, [this, document] { sweeps_.remove(document); });
    sweeps_[document] = {{}, document->revision()};
    table_->clearSelection();
    for (const DeviceInfo& device : std::as_const(request.devices))
      machines_.connectTo(device.machine);

    job_.start(request, [this, document](const Sweep& sweep) {
      if (sweeps_.contains(document) && !sweep.busy()) sweeps_[document].sweep = sweep;
      if (!pause_.isActive()) pause_.start();
      if (!sweep.busy()) refresh();
      if (sweep.stage == Sweep::Stage::Finished && !sweep.problem &&
          document == &compile_.document())
        context_.get<TaskWatcher>().noteSweep();
    });
    refresh();
  }

  void offerToStart() {
    const qsizetype many = controls_->combinationsToSearch();
    if (many > 0) {
      body_->setPlaceholder(
          QString("The tune lines make %1 combinations before any where line. A sweep tries all, "
                  "and a search looks for the best in a part of them.")
              .arg(units::count(many)),
          commands_.action("search"));
    } else {
      body_->setPlaceholder(
          "A sweep checks and times every combination of the file's tune lines, such as: //> tune "
          "BLOCK = 128, 256, 512");
    }
  }

  void refresh() {
    const Kept* shown = kept();
    if (shown != nullptr && shown->sweep.busy()) sweeps_[&compile_.document()].sweep = job_.sweep();
    const bool any = shown != nullptr && !shown->sweep.points.isEmpty();
    commands_.action("exportSweep")->setEnabled(any);
    offerPoint();
    if (!isVisible()) return;
    body_->setEmpty(!any);
    progress_->setVisible(shown != nullptr && shown->sweep.busy());
    if (shown == nullptr) {
      state_->hide();
      offerToStart();
      return;
    }
    const Sweep& sweep = shown->sweep;
    if (awaitsTrust()) {
      state_->hide();
      body_->setPlaceholder(
          trustRequest(*sweep.problem, sweep.source.name),
          commands_.action(compile_.document().hasFile() ? "trustFolder" : "saveAs"));
      return;
    }
    const bool stale = shown->revision != compile_.document().revision();
    QStringList sentences = briefConclusions(sweep);
    if (any || sweep.busy()) sentences.append(phrases::progress(sweep));
    for (const DeviceInfo& device : sweep.busy() ? sweep.devices : QList<DeviceInfo>())
      sentences.append(waitingFor(device));
    sentences += sweep.losses;
    sentences.removeAll(QString());
    sentences.removeDuplicates();
    const QString state = sentences.join(' ');
    progress_->setRange(0, static_cast<int>(sweep.search ? sweep.search->planned
                                                         : sweep.space.size() - sweep.skipped));
    if (sweep.search && sweep.search->seconds) progress_->setRange(0, 0);
    progress_->setValue(static_cast<int>(sweep.done));
    body_->setPlaceholder(state.isEmpty() ? "Stopped." : state,
                          sweep.busy() ? commands_.action("stop") : nullptr);
    state_->present(any ? state + (stale ? " The text has changed since." : "") : QString());
    if (!any) return;
    const auto shape = [this] {
      return std::pair(table_->model()->columnCount(), table_->model()->rowCount());
    };
    const auto before = shape();
    table_->present(sweep, stale);
    if (shape() != before) QTimer::singleShot(0, this, &SweepPane::fitTable);
    picture_->present(sweep);
    offerPoint();
  }

  void fitTable() {
    const int hidden = table_->horizontalHeader()->length() - table_->viewport()->width();
    if (hidden <= 0 || halves_->orientation() == Qt::Vertical) return;
    const int wanted = table_->width() + hidden + 2 * kGrid;  // and a scroll bar to come
    halves_->setSizes({wanted, std::max(1, halves_->width() - wanted)});
  }

  /// Of the size that is pictured. Null if that has none.
  const SweepPoint* bestToUse() const {
    const Sweep& sweep = kept()->sweep;
    for (const qsizetype index : sweep.winners()) {
      const SweepPoint& point = sweep.points[index];
      if (!sweep.space.hasSeveralSizes() ||
          sweep.space.problemOf(point.combination) == picture_->problem())
        return &point;
    }
    return nullptr;
  }

  /// The selected one, or else the best. Null if there is neither.
  const SweepPoint* pointToUse() const {
    if (kept() == nullptr) return nullptr;
    const Sweep& sweep = kept()->sweep;
    const qint64 selected = table_->selectedKeys().value(0, -1);
    return selected >= 0 && selected < sweep.points.size() ? &sweep.points[selected] : bestToUse();
  }

  void offerPoint() {
    const SweepPoint* point = pointToUse();
    commands_.action("usePoint")->setEnabled(point != nullptr);
    const bool best = point != nullptr ? point == bestToUse() : !compile_.device().simulated;
    QString text = best ? "Use the best" : "Use this point";
    if (best && point != nullptr && kept()->sweep.space.hasSeveralSizes())
      text +=
          " with " + kept()->sweep.space.sizeAt(point->combination).join(", ").replace('&', "&&");
    commands_.action("usePoint")->setIconText(text);
  }

  void usePoint() {
    Document& document = compile_.document();
    const SweepPoint point = *pointToUse();
    Kept& own = sweeps_[&document];
    const Result<QList<Replacement>> edits =
        editsToUse({document.name(), document.utf8()}, own.sweep.space, point.combination,
                   own.sweep.device.simulated);
    if (!edits) {
      workbench_.notify(edits.error().message);
      return;
    }
    const bool current = own.revision == document.revision();
    document.apply(*edits);
    if (current) own.revision = document.revision();  // these edits change none of its figures
    workbench_.notify("The file now runs with " +
                      own.sweep.space.assignmentsAt(point.combination).join(", ") + '.');
    if (lease_.claimant().isEmpty()) run_.run();
  }

  /// As JSON if the path ends so, and else as CSV.
  Result<void> exportTo(const QString& path) const {
    const Sweep& sweep = kept()->sweep;
    return writeFile(path, path.endsWith(".json", Qt::CaseInsensitive)
                               ? QJsonDocument(json::sweep(sweep)).toJson()
                               : csvOf(sweep).toUtf8());
  }

  MachineRoster& machines_ = context_.get<MachineRoster>();
  const CurrentCompile& compile_ = context_.get<CurrentCompile>();
  CurrentRun& run_ = context_.get<CurrentRun>();
  DeviceLease& lease_ = context_.get<DeviceLease>();
  std::unique_ptr<SweepControls> controls_;
  SweepDevicesButton* devices_ = new SweepDevicesButton(context_);
  QProgressBar* progress_ = new QProgressBar;
  PlainLabel* state_ = named("State of the sweep", paragraph(Colour::Text, TextSize::Small));
  PlaceholderStack* body_ = new PlaceholderStack;
  SweepTable* table_ = new SweepTable;
  SweepPicture* picture_ = new SweepPicture;
  QSplitter* halves_ = splitterOf({table_, picture_}, {56 * kGrid, 40 * kGrid});
  QHash<const Document*, Kept> sweeps_;
  /// The document that is shown, its revision, and whether it has compiled.
  std::tuple<const Document*, int, bool> shown_;
  /// Points come faster than they could be read.
  Delay pause_{250, [this] { refresh(); }};
  SweepJob job_{&lease_};
};

const Registration<SweepPane> kSweepPane(PaneInfo{
    .title = "&Sweep", .order = 60, .key = "Alt+6", .tall = true});

}  // namespace
}  // namespace kernelpad::ui
