#include <QHeaderView>
#include <QJsonDocument>
#include <QLineEdit>
#include <QProgressBar>

#include <span>

#include "core/analysis/roofline.h"
#include "core/base/units.h"
#include "core/jobs/sweep_job.h"
#include "core/report/counter_text.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/report/sweep_text.h"
#include "ui/kit/controls.h"
#include "ui/kit/delay.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/kit/wrapping_bar.h"
#include "ui/panes/sweep/sweep_devices_button.h"
#include "ui/panes/sweep/sweep_picture.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_run.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

constexpr double kLast = std::numeric_limits<double>::infinity();

Cell sortedCount(const std::optional<qint64>& count) {
  return count ? Cell{.text = units::count(*count), .order = static_cast<double>(*count)}
               : Cell{.text = "–", .colour = Colour::Muted, .order = kLast};
}

/// Their places in phrases::countHeadings().
QList<qsizetype> countColumnsOf(const Sweep& sweep) {
  QList<qsizetype> places(sweep.device.simulated ? phrases::kUsualCounts : 0);
  std::iota(places.begin(), places.end(), 0);
  for (qsizetype at = 0; at < phrases::kOccasionalCounters.size(); ++at) {
    if (sweep.counted(phrases::kOccasionalCounters[at])) places.append(phrases::kUsualCounts + at);
  }
  return places;
}

Cell sortedCounter(Counter id, const Counts& counts) {
  const std::optional<double>& value = counts[id];
  return value ? Cell{.text = phrases::counter(id, *value), .order = value} : sortedCount({});
}

Row timedFigures(const SweepPoint& point, bool withRates) {
  const VariantResult& result = point.result;
  const double time = result.timing ? result.timing->median() : kLast;
  Row cells{
      {.text = result.timing ? units::duration(time) : "–",
       .toolTip = point.remeasured ? "Measured again, until it settled" : "From a few samples",
       .order = point.failed() ? kLast : time,
       .strong = point.remeasured},
      sortedCount(point.registers)};
  if (point.spillBytes > 0)
    cells.last() = {cells.last().text + " spills", Colour::Warning, {}, {}, {}, cells.last().order};
  if (withRates)
    cells.insert(1, {.text = phrases::rates(result).section(", ", -1),
                     .order = flopsPerSecond(result).value_or(bytesPerSecond(result).value_or(0))});
  return cells;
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
    addButton(*bar, commands_.action("sweep"));
    variants_ = addChooser(*bar, "Swept variant", "Which variants to sweep");
    bar->addWidget(devices_);
    over_->setPlaceholderText("Also over, as in n=1024,2048; m=1,2");
    bar->addWidget(over_);
    addButton(*bar, commands_.action("sweepCounters"));
    addButton(*bar, commands_.action("usePoint"));
    addButton(*bar, commands_.action("exportSweep"));
    progress_->setTextVisible(false);
    progress_->setFixedHeight(kGrid / 2);
    progress_->hide();
    state_->setContentsMargins(kGrid, 0, kGrid, kGrid / 2);
    table_->makeSortable(-1, Qt::AscendingOrder);
    body_->addWidget(halves_);

    addWidgets(*column, {state_, progress_});
    column->addWidget(body_, 1);

    connectAll(&compile_, {&CurrentCompile::outdated, &CurrentCompile::compiled}, this,
               &SweepPane::followDocument);
    connect(&machines_, &MachineRoster::linksChanged, this, &SweepPane::refresh);
    const auto* hardware = &context.get<Hardware>();
    const auto offerSweep = [this, hardware] {
      commands_.action("sweep")->setEnabled(hardware->report() && lease_.claimant().isEmpty());
    };
    connect(hardware, &Hardware::reportChanged, this, offerSweep);
    connect(&lease_, &DeviceLease::claimantChanged, this, offerSweep);
    connect(over_, &QLineEdit::returnPressed, commands_.action("sweep"), &QAction::trigger);

    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &SweepPane::offerPoint);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    listVariants();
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
             [this] { start(); });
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

  void followDocument() {
    const Document* document = &compile_.document();

    const std::tuple now(document, document->revision(), document->compilationIsCurrent());
    const auto before = std::exchange(shown_, now);
    if (before == now) return;
    if (std::get<0>(before) != document) {
      over_->clear();
      table_->clearSelection();
    }
    if (isVisible() && document->compilationIsCurrent()) listVariants();
    if (std::get<0>(before) != document) refresh();
    if (!pause_.isActive()) pause_.start();
  }

  void listVariants() {
    const Document* document = &compile_.document();

    QList<Diagnostic> ignored;
    const QString chosen = variants_->currentData().toString();
    variants_->clear();
    variants_->addItem("All variants", QString());
    for (const Variant& variant :
         parseExperiment({document->name(), document->utf8()}, ignored).variants)
      variants_->addItem(variant.name.text, QString(variant.name.text));
    variants_->setCurrentIndex(std::max(0, variants_->findData(chosen)));
    variants_->setVisible(variants_->count() > 2);
  }

  void start() {
    workbench_.show("Sweep");
    const Document* document = &compile_.document();
    listVariants();
    SweepRequest request{compile_.request(CompileGoal::Program), devices_->chosen(),
                         run_.settings(), over_->text().split(';', Qt::SkipEmptyParts)};
    request.over.removeIf([](const QString& part) { return part.trimmed().isEmpty(); });
    request.counters = commands_.action("sweepCounters")->isChecked();
    if (variants_->currentIndex() > 0) request.variants.append(variants_->currentData().toString());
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
    });
    refresh();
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
      body_->setPlaceholder(
          "A sweep checks and times every combination of the file's tune lines, such as: //> tune "
          "BLOCK = 128, 256, 512");
      return;
    }
    const Sweep& sweep = shown->sweep;
    const bool stale = shown->revision != compile_.document().revision();
    QStringList sentences{phrases::conclusion(sweep),
                          any || sweep.busy() ? phrases::progress(sweep) : QString()};
    for (const DeviceInfo& device : sweep.busy() ? sweep.devices : QList<DeviceInfo>())
      sentences.append(waitingFor(device));
    sentences += sweep.losses;
    sentences.removeAll(QString());
    sentences.removeDuplicates();
    const QString state = sentences.join(' ');
    progress_->setRange(0, static_cast<int>(sweep.space.size() - sweep.skipped));
    progress_->setValue(static_cast<int>(sweep.done));
    body_->setPlaceholder(state.isEmpty() ? "Stopped." : state,
                          sweep.busy() ? commands_.action("stop") : nullptr);
    state_->present(any ? state + (stale ? " The text has changed since." : "") : QString());
    if (!any) return;
    listPoints(sweep, stale);
    picture_->present(sweep);
  }

  /// The order of the rows until the user sorts them.
  static QList<qsizetype> bestFirst(const Sweep& sweep) {
    QList<qsizetype> order(sweep.points.size());
    std::iota(order.begin(), order.end(), 0);
    QList<qsizetype> ranks(order.size(), order.size());
    qsizetype rank = 0;
    for (const qsizetype index : sweep.ranking()) ranks[index] = rank++;
    const SweepPoint* best = sweep.best();
    std::ranges::stable_sort(order, {}, [&](qsizetype index) {
      return std::tuple(&sweep.points[index] != best, ranks[index],
                        sweep.points[index].combination);
    });
    return order;
  }

  static QList<Column> firstColumns(const Sweep& sweep) {
    QList<Column> columns{{}};
    if (sweep.variants.size() > 1) columns.append({"Variant"});
    for (const SweepAxis& axis : sweep.space.axes)
      columns.append({axis.name, Column::Number, 0, axis.values.size() > 1 ? 0 : 80 * kGrid});
    if (sweep.device.simulated) return columns;
    columns.append({"Median", Column::Number});
    if (sweep.ranksByRate()) columns.append({"Rate", Column::Number});
    columns.append({"Registers", Column::Number});
    return columns;
  }

  void listPoints(const Sweep& sweep, bool stale) {
    const bool withRates = sweep.ranksByRate();
    const bool severalVariants = sweep.variants.size() > 1;
    QList<Column> columns = firstColumns(sweep);
    const QList<qsizetype> counts = countColumnsOf(sweep);
    for (const qsizetype at : counts)
      columns.append({phrases::countHeadings().at(at), Column::Number});
    const auto counters =
        std::span(phrases::kLeadingCounters)
            .first(sweep.hasCounters() ? std::size(phrases::kLeadingCounters) : 0);
    for (const Counter id : counters) columns.append({infoOf(id).name, Column::Number});
    const bool anyTrouble = std::ranges::any_of(
        sweep.points, [](const SweepPoint& point) { return !phrases::trouble(point).isEmpty(); });
    if (anyTrouble)
      columns.append(
          {std::ranges::any_of(sweep.points, &SweepPoint::failed) ? "Failure" : "Warning"});

    QList<Row> rows;
    for (const qsizetype index : bestFirst(sweep)) {
      const SweepPoint& point = sweep.points[index];
      const VerdictLook look = point.error.isEmpty()
                                   ? lookOf(point.result)
                                   : VerdictLook{"Did not compile", "error", Colour::Bad};
      Row& row = rows.emplace_back(Row{{.colour = look.colour,
                                        .icon = look.icon,
                                        .toolTip = look.word + ". " + phrases::trouble(point),
                                        .order = point.failed() ? 1 : 0,
                                        .key = index}});
      if (severalVariants) row.append({point.result.name});
      for (const QString& value : sweep.space.valuesAt(point.combination))
        row.append({.text = value, .order = magnitudeOf(value)});
      if (!sweep.device.simulated) row << timedFigures(point, withRates);
      const QList<std::optional<qint64>> figures = phrases::countFigures(point.result.totals());
      for (const qsizetype at : counts) row << sortedCount(figures[at]);
      for (const Counter id : counters) row << sortedCounter(id, point.counters());
      if (anyTrouble) row << Cell{phrases::trouble(point), look.colour};
      for (Cell& cell : row) cell.colour = stale ? Colour::Muted : cell.colour;
    }
    const QList<qint64> selected = table_->selectedKeys();
    const bool reshaped = table_->model()->columnCount() != columns.size() ||
                          table_->model()->rowCount() != rows.size();
    table_->setContents(columns, rows);
    if (reshaped) QTimer::singleShot(0, this, &SweepPane::fitTable);
    table_->selectKeys(selected);
  }

  void fitTable() {
    const int hidden = table_->horizontalHeader()->length() - table_->viewport()->width();
    if (hidden <= 0 || halves_->orientation() == Qt::Vertical) return;
    const int wanted = table_->width() + hidden + 2 * kGrid;  // and a scroll bar to come
    halves_->setSizes({wanted, std::max(1, halves_->width() - wanted)});
  }

  /// The selected one, or else the best. Null if there is neither.
  const SweepPoint* pointToUse() const {
    if (kept() == nullptr) return nullptr;
    const Sweep& sweep = kept()->sweep;
    const qint64 selected = table_->selectedKeys().value(0, -1);
    return selected >= 0 && selected < sweep.points.size() ? &sweep.points[selected] : sweep.best();
  }

  void offerPoint() {
    const SweepPoint* point = pointToUse();
    commands_.action("usePoint")->setEnabled(point != nullptr);
    const bool best =
        point != nullptr ? point == kept()->sweep.best() : !compile_.device().simulated;
    commands_.action("usePoint")->setIconText(best ? "Use the best" : "Use this point");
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
  QComboBox* variants_ = nullptr;
  SweepDevicesButton* devices_ = new SweepDevicesButton(context_);
  QLineEdit* over_ = named("Sweep over", new QLineEdit);
  QProgressBar* progress_ = new QProgressBar;
  PlainLabel* state_ = named("State of the sweep", paragraph(Colour::Text, TextSize::Small));
  PlaceholderStack* body_ = new PlaceholderStack;
  Table* table_ = new Table("Points", Table::Height::Scrolls);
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
