#include <QDateTime>
#include <QDir>
#include <QScopedValueRollback>
#include <QTimer>

#include "core/analysis/heading.h"
#include "core/base/units.h"
#include "core/report/run_phrases.h"
#include "ui/kit/chart.h"
#include "ui/kit/colour_scales.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"
#include "ui/kit/wrapping_bar.h"
#include "ui/panes/history/changes_view.h"
#include "ui/panes/history/stored_causes.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_run.h"
#include "ui/state/history_keeper.h"
#include "ui/state/shown_result.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

QString whenOf(const RunSummary& run) {
  const QDateTime time = QDateTime::fromMSecsSinceEpoch(run.time);
  return time.toString(time.date() == QDate::currentDate() ? "hh:mm:ss" : "yyyy-MM-dd hh:mm");
}

std::optional<double> figureOf(const VariantSummary& variant) {
  return variant.sectors ? std::optional(static_cast<double>(*variant.sectors))
                         : variant.microseconds;
}

QString figureText(const VariantSummary& variant) {
  if (variant.sectors) return units::counted(*variant.sectors, "sector");
  return variant.microseconds ? units::duration(*variant.microseconds) : "–";
}

Row historyRow(const RunSummary& run, qsizetype number) {
  const VariantSummary shown =
      run.variants.isEmpty()
          ? VariantSummary()
          : *std::ranges::min_element(run.variants, {}, [](const VariantSummary& variant) {
              return headingRank(!variant.passed(), variant.warned, figureOf(variant).value_or(0));
            });
  VariantResult outline{shown.name, shown.verdict};
  if (shown.warned) outline.add({.warning = true});
  const VerdictLook look = lookOfRun(outline, run.unfinished, run.overruled);
  const QString name = run.variants.size() > 1 || shown.name != "default" ? shown.name : QString();
  return {
      {.text = QString::number(number),
       .colour = look.colour,
       .icon = look.icon,
       .toolTip = run.unfinished.isEmpty() ? look.word : phrases::unfinished(run.unfinished),
       .key = run.id},
      {whenOf(run), Colour::Muted, {}, run.device},
      run.pinned
          ? Cell{.text = ("Baseline " + name).trimmed(), .colour = Colour::Accent, .strong = true}
          : Cell{name},
      {.text = figureText(shown),
       .toolTip = run.device + (run.cache == CacheState::Warm ? ", warm L2" : "")}};
}

/// The file's runs. Beside them are their times, or what changed for those that are selected.
class HistoryPane : public PlaceholderStack, private WindowPart {
 public:
  explicit HistoryPane(Context& context) : WindowPart(context) {
    addCommands();
    table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    table_->setToolTip("Select two runs, with Ctrl, to see what changed between them");
    side_->addWidget(chart_);
    side_->addWidget(changes_);
    side_->addWidget(causes_);
    QWidget* right = surface();
    QVBoxLayout* column = addColumn(*right);
    auto* bar = new WrappingBar(*column);
    sides_ =
        addChooser(*bar, "Beside the runs",
                   "Changes are between two selected runs, or from one to the text as it is now");
    sides_->addItems({"Chart", "Changes", "Causes"});
    for (const char* id : {"restoreRun", "pinSelected", "unpin"})
      addButton(*bar, commands_.action(id));
    column->addWidget(side_, 1);
    table_->setMinimumWidth(28 * kGrid);
    halves_ = splitterOf({table_, right}, {42 * kGrid, 54 * kGrid});
    addWidget(halves_);

    connect(&history_, &HistoryKeeper::listed, this, &HistoryPane::refresh);
    connect(sides_, &QComboBox::currentIndexChanged, side_, &QStackedWidget::setCurrentIndex);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
      if (listing_) return;
      if (side_->currentWidget() != causes_)
        sides_->setCurrentIndex(table_->selectedKeys().isEmpty() ? 0 : 1);
      showSelection();
    });
    connect(chart_, &Chart::pointChosen, this, [this](qsizetype series, qsizetype point) {
      table_->selectKeys({plotted_[series][point]});
    });

    auto* poll = new QTimer(this);
    poll->callOnTimeout(this, [this] {
      if (isVisible()) history_.reload();
    });
    poll->start(2000);
    refresh();
  }

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override {
    halves_->setOrientation(height() > width() ? Qt::Vertical : Qt::Horizontal);
  }

  void showEvent(QShowEvent* /*event*/) override {
    refresh();
    history_.reload();
  }

 private:
  void addCommands() {
    const MenuSection menu = commands_.section("Run", 3, this);
    QAction* pin = menu.add("pin",
                            {"Pin This Run as the &Baseline",
                             {{"Ctrl+Shift+B"}},
                             "Pin as baseline",
                             "Time every later run against this one, and not against the last try"},
                            [this] { history_.pinNewest(); });
    const auto* shown = &context_.get<ShownResult>();
    connect(shown, &ShownResult::runChanged, this, [pin, shown] {
      const std::optional<RunResult>& result = shown->document().result();
      pin->setEnabled(result && !result->busy() &&
                      !std::ranges::all_of(result->variants, &VariantResult::failed));
    });
    menu.add(
        "pinSelected",
        {"Pin the Run Selected in &History", {}, "Pin", "Time every later run against this one"},
        [this] { history_.pin(table_->selectedKeys().value(0)); });
    menu.add("unpin",
             {"Un&pin the Baseline", {}, "Unpin", "Compare each run with the last try again"},
             [this] { history_.pin(std::nullopt); });
    menu.add("restoreRun",
             {.text = "Rest&ore the Run Selected in History",
              .brief = "Restore",
              .toolTip = "Put its text in the editor. Undo brings yours back"},
             [this] { restoreSelected(); });
  }

  void refresh() {
    commands_.action("unpin")->setEnabled(
        std::ranges::any_of(history_.runs(), &RunSummary::pinned));
    setEmpty(history_.runs().isEmpty());
    setPlaceholder(history_.trouble().isEmpty()
                       ? "Each run of this file is kept here, to compare with or go back to."
                       : history_.trouble(),
                   commands_.action("run"));
    if (isVisible() || history_.runs().isEmpty()) {
      listRuns();
      plotRuns();
    }
    showSelection();
  }

  void listRuns() {
    const QScopedValueRollback guard(listing_, true);
    const QList<RunSummary>& runs = history_.runs();
    const QList<qint64> selected = table_->selectedKeys();
    QList<Row> rows;
    for (qsizetype number = runs.size(); number > 0; --number)
      rows.append(historyRow(runs[number - 1], number));
    table_->setContents({{"Run"},
                         {.heading = "When", .hiddenBelow = 36 * kGrid},
                         {"Variant", Column::Stretch},
                         {"Best", Column::Number}},
                        rows);
    if (table_->selectedKeys() != selected) table_->selectKeys(selected);
  }

  /// Only those that were taken as the newest was, since no others compare with it.
  void plotRuns() {
    constexpr qsizetype kMostPlotted = 200;
    const QList<RunSummary>& runs = history_.runs();
    if (runs.isEmpty()) return;
    QList<Series> series;
    plotted_.clear();
    for (qsizetype at = std::max<qsizetype>(0, runs.size() - kMostPlotted); at < runs.size();
         ++at) {
      const RunSummary& run = runs[at];
      if (run.overruled || run.device != runs.last().device || run.cache != runs.last().cache)
        continue;
      for (const VariantSummary& variant : run.variants) {
        if (!variant.passed() || !figureOf(variant)) continue;
        const qsizetype number =
            std::ranges::find(series, variant.name, &Series::name) - series.begin();
        if (number == series.size())
          series.append({variant.name, Series::Style::LineWithDots, seriesColour(number)});
        plotted_.resize(series.size());
        plotted_[number].append(run.id);
        series[number].points.append({static_cast<double>(at + 1), *figureOf(variant)});
        series[number].readings.append(
            QString("Run %1, %2: %3")
                .arg(QString::number(at + 1), variant.name, figureText(variant)));
      }
    }
    if (series.size() == 1) series.first().name.clear();
    const ChartAxis sectors{"Sectors in the simulator", ChartAxis::Kind::Count};
    chart_->present({"Run", ChartAxis::Kind::Whole},
                    runs.last().simulated
                        ? sectors
                        : ChartAxis{"Time", ChartAxis::Kind::FromZero, units::duration},
                    series);
  }

  QString titleOf(qint64 id) const {
    const QList<RunSummary>& runs = history_.runs();
    return QString("run %1").arg(std::ranges::find(runs, id, &RunSummary::id) - runs.begin() + 1);
  }

  void showSelection() {
    QList<qint64> ids = table_->selectedKeys();
    const auto selected = std::ranges::find(history_.runs(), ids.value(0), &RunSummary::id);
    const bool one = ids.size() == 1 && selected != history_.runs().end();
    commands_.action("restoreRun")->setEnabled(one);
    commands_.action("pinSelected")
        ->setEnabled(one && !selected->pinned &&
                     std::ranges::any_of(selected->variants, &VariantSummary::passed));
    if (!isVisible() || history_.runs().isEmpty()) return;
    if (ids.isEmpty()) ids.append(history_.runs().last().id);
    history_.read(ids.last(), [this, ids](const RunRecord& before) {
      if (ids.size() > 1) {
        history_.read(ids.first(), [this, ids, before](const RunRecord& after) {
          changes_->present("From " + titleOf(ids.last()) + " to " + titleOf(ids.first()), before,
                            after);
          causes_->present({titleOf(ids.first()), after}, {{titleOf(ids.last()), before}});
        });
      } else {
        changes_->present("From " + titleOf(ids.first()) + " to now", before, recordOfNow(before));
        causes_->present({titleOf(ids.first()), before}, std::nullopt);
      }
    });
  }

  /// With the headers that `earlier` had, as they are on disk.
  RunRecord recordOfNow(const RunRecord& earlier) const {
    RunRecord now{compile_.request(CompileGoal::Program), run_.settings()};
    const QDir folder = QFileInfo(now.source.name).absoluteDir();
    for (const HeaderText& header : earlier.source.headers)
      now.source.headers.append(
          {header.path,
           bytesToCompile(readHeaderFile(folder.filePath(header.path)).value_or(TextFile()).text)});
    return now;
  }

  void restoreSelected() {
    const qint64 id = table_->selectedKeys().value(0);
    history_.read(
        id, [this, id, document = QPointer(&compile_.document())](const RunRecord& record) {
          if (document != &compile_.document()) return;
          document->setText(record.source.text);
          const bool sameHeaders = recordOfNow(record).source.headers == record.source.headers;
          workbench_.notify(
              "Restored the text of " + titleOf(id) + ". Undo brings yours back." +
              (sameHeaders ? "" : " Its headers have changed since, and are left as they are."));
          showSelection();
        });
  }

  const CurrentCompile& compile_ = context_.get<CurrentCompile>();
  const CurrentRun& run_ = context_.get<CurrentRun>();
  HistoryKeeper& history_ = context_.get<HistoryKeeper>();
  Table* table_ = new Table("Runs", Table::Height::Scrolls);
  QComboBox* sides_ = nullptr;
  QStackedWidget* side_ = new QStackedWidget;
  QSplitter* halves_ = nullptr;
  Chart* chart_ = new Chart("Time over edits");
  ChangesView* changes_ = new ChangesView;
  StoredCauses* causes_ = new StoredCauses;
  /// The id of each point of each series.
  QList<QList<qint64>> plotted_;
  bool listing_ = false;
};

const Registration<HistoryPane> kHistoryPane(PaneInfo{
    .title = "&History", .order = 70, .key = "Alt+7", .tall = true});

}  // namespace
}  // namespace kernelpad::ui
