#include <QFileInfo>
#include <QScrollBar>

#include "core/base/units.h"
#include "core/report/program_text.h"
#include "ui/kit/controls.h"
#include "ui/kit/delay.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"
#include "ui/panes/timeline/stream_lanes.h"
#include "ui/state/current_program.h"

namespace kernelpad::ui {
namespace {

Row rowOfEvent(const ProgramEvent& event, const QString& mainFile, bool stale) {
  const EventLook look = lookOfEvent(event);
  const Colour ink = stale ? Colour::Muted : Colour::Text;
  Cell place = absentCell("No line of the program's own files did this.");
  if (event.place) {
    const QString& file = event.place->file;
    place = {(file == mainFile ? QString() : QFileInfo(file).fileName() + ':') +
                 QString::number(event.place->line),
             Colour::Muted, QString(), file};
  }
  const QString again = event.number > 1 ? ", launch " + units::count(event.number) : QString();
  Row row{place,
          {look.symbol + ' ' + phrases::kindOf(event), stale ? Colour::Muted : look.colour},
          {event.name + again, ink},
          {phrases::streamOf(event), ink},
          {phrases::sizeOf(event), ink}};
  if (event.start) {
    row.push_back({phrases::startOf(event), Colour::Muted});
    row.push_back(event.duration
                      ? Cell{phrases::durationOf(event), ink}
                      : absentCell("The GPU gave no time for it, as when a kernel faults."));
  }
  return row;
}

/// What a whole program asked of the device, in order.
class TimelinePane : public PlaceholderStack, private WindowPart {
 public:
  explicit TimelinePane(Context& context) : WindowPart(context) {
    make_ = commands_.section("Run", 7, this)
                .add("makeExperiment",
                     {.text = "Make E&xperiment",
                      .toolTip = "Save the launch that is chosen in the Timeline, with its data, "
                                 "as a kernel file in a new folder, and run that"},
                     [this] {
                       if (const std::optional<ProgramEvent> launch = capturable())
                         program_.makeExperiment(*launch);
                     });
    make_->setEnabled(false);
    QWidget* contents = surface();
    QHBoxLayout* bar = addBar(*contents);
    summary_->setAlignment(Qt::AlignVCenter);
    bar->addWidget(summary_, 1);
    addButton(*bar, make_);
    addWidgets(*contents->layout(), {lanes_, table_});
    addWidget(contents);

    connect(table_, &Table::currentRowChanged, this, [this](int row) {
      lanes_->setCurrent(row);
      presentSummary();
    });
    connect(table_, &Table::rowChosen, this, &TimelinePane::reveal);
    connect(&program_, &CurrentProgram::changed, this, &TimelinePane::refresh);
    connect(&program_, &CurrentProgram::grew, this, [this] {
      if (!growth_.isActive()) growth_.start();
    });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

 private:
  std::optional<ProgramEvent> chosenEvent() const {
    const ProgramRecord* record = program_.record();
    const int row = table_->currentIndex().row();
    if (record == nullptr || record->number != std::get<0>(shown_) || row < 0 ||
        row >= record->execution.events.size())
      return std::nullopt;
    return record->execution.events.at(row);
  }

  std::optional<ProgramEvent> capturable() const {
    const std::optional<ProgramEvent> event = chosenEvent();
    const bool can = event && event->kind == ProgramEvent::Kind::Launch && !program_.busy() &&
                     event->number > 0 && !program_.record()->files.outdated();
    return can ? event : std::nullopt;
  }

  void reveal() {
    if (const std::optional<ProgramEvent> event = chosenEvent(); event && event->place)
      workbench_.showLine(event->place->line, event->place->file);
  }

  void refresh() {
    const ProgramRecord* record = program_.record();
    setEmpty(record == nullptr || record->execution.events.isEmpty());
    if (isEmpty()) presentEmpty(record);
    if (!isEmpty() && isVisible()) presentEvents(*record);
    presentSummary();
  }

  void presentEmpty(const ProgramRecord* record) {
    if (record == nullptr) {
      const bool runnable = context_.get<ChosenProgram>().document() != nullptr;
      setPlaceholder(runnable ? "Run the program to see its allocations, copies and launches."
                              : "A whole program's allocations, copies and launches appear here.",
                     runnable ? commands_.action("runProgram") : nullptr);
      return;
    }
    const Execution& execution = record->execution;
    if (execution.problem || hasErrors(execution.compilation.diagnostics)) {
      setPlaceholder(phrases::outcome(execution) + '.', commands_.action("showProgram"));
    } else if (const auto why = std::ranges::find(execution.faults, ProgramFault::Kind::Unwatched,
                                                  &ProgramFault::kind);
               why != execution.faults.end()) {
      setPlaceholder(why->message);
    } else if (execution.busy()) {
      setPlaceholder(phrases::outcome(execution) + "…", commands_.action("stop"));
    } else {
      setPlaceholder("The program made no allocation, copy or launch.",
                     commands_.action("runProgram"));
    }
  }

  void presentEvents(const ProgramRecord& record) {
    const QList<ProgramEvent>& events = record.execution.events;
    const bool stale = record.files.outdated();
    const bool sameRun = std::get<0>(shown_) == record.number;
    const std::tuple now(record.number, events.size(), stale, record.execution.busy());
    if (shown_ == now) return;
    const int chosen = sameRun ? table_->currentIndex().row() : -1;
    const int scrolled = sameRun ? table_->verticalScrollBar()->value() : 0;
    table_->setCurrentIndex({});
    shown_ = now;
    QList<Row> rows;
    for (const ProgramEvent& event : events)
      rows.append(rowOfEvent(event, record.order.build.files.first().name, stale));
    lanes_->present(events, stale, sameRun);
    QList<Column> columns{{"Line", Column::Number},
                          {"Event"},
                          {"Of", Column::Stretch},
                          {"Stream"},
                          {"Size", Column::Number}};
    if (events.first().start)
      columns << Column{"Start", Column::Number, 0, 640} << Column{"Time", Column::Number};
    table_->setContents(columns, rows);
    if (chosen >= 0) table_->selectRow(chosen);
    table_->verticalScrollBar()->setValue(scrolled);
  }

  void presentSummary() {
    make_->setEnabled(capturable().has_value());
    const ProgramRecord* record = program_.record();
    if (record == nullptr) return;
    QString text = phrases::summaryOf(record->execution);
    if (record->execution.device.simulated)
      text = (text + " The simulator gives their order, and no times.").trimmed();
    const bool troubled = !record->captureTrouble.isEmpty() && !record->files.outdated();
    if (troubled) text = record->captureTrouble;
    if (record->files.outdated()) text = "The text has changed since this run.";
    if (program_.capturing()) text = "Running the program again, as far as that launch…";
    summary_->setText(text);
    summary_->setColour(troubled ? Colour::Warning : Colour::Muted);
  }

  CurrentProgram& program_ = context_.get<CurrentProgram>();
  QAction* make_ = nullptr;
  PlainLabel* summary_ = named("Summary of the timeline", paragraph(Colour::Muted));
  Table* table_ = new Table("Events", Table::Height::Scrolls);
  StreamLanes* lanes_ = new StreamLanes([this](int index) {
    table_->selectRow(index);
    reveal();
  });
  Delay growth_{300, [this] { refresh(); }};
  /// What the table has: the run's number, how many events, whether they are stale, and whether
  /// more may come.
  std::tuple<int, qsizetype, bool, bool> shown_;
};

const Registration<TimelinePane> kTimelinePane(PaneInfo{
    .title = "T&imeline", .order = 25, .tall = true});

}  // namespace
}  // namespace kernelpad::ui
