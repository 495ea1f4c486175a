#include "ui/pages/monitor/process_table.h"

#include <QHeaderView>

#include <set>

#include "core/base/units.h"
#include "core/report/process_text.h"
#include "core/report/reading_text.h"

namespace kernelpad::ui {
namespace {

constexpr int kGpuMemoryColumn = 3;

Cell bytesCell(const std::optional<qint64>& bytes, const QString& whyNot) {
  if (!bytes) return absentCell(whyNot);
  return {.text = units::bytes(*bytes), .order = static_cast<double>(*bytes)};
}

Cell percentCell(const std::optional<double>& percent, const QString& whyNot) {
  if (!percent) return absentCell(whyNot);
  return {.text = phrases::metricValue(Metric::Utilisation, *percent), .order = percent};
}

Row processRow(const ProcessOnGpu& key, const GpuProcess& process, qint64 place) {
  static const QString hidden = phrases::kWhyNotVisible;
  static const QString unsaid = "The driver does not say";
  static const QString first = "It takes two readings";
  const std::optional<ProcessFacts>& facts = process.facts;
  QString gpu = QString::number(key.gpu);
  if (!key.process.machine.isEmpty()) gpu += ' ' + key.process.machine;
  QString command = phrases::command(process).left(400);
  if (process.stopped) command.prepend("(stopped) ");
  return {{.text = gpu, .colour = Colour::Muted, .key = place},
          {.text = QString::number(process.pid),
           .colour = Colour::Muted,
           .order = static_cast<double>(process.pid)},
          facts ? Cell{.text = facts->user, .strong = facts->own} : absentCell(hidden),
          bytesCell(process.memoryBytes, unsaid),
          percentCell(process.smPercent, unsaid),
          percentCell(process.cpuPercent, facts ? first : hidden),
          bytesCell(process.hostMemoryBytes, hidden),
          process.ageSeconds ? Cell{.text = phrases::age(*process.ageSeconds),
                                    .order = static_cast<double>(*process.ageSeconds)}
                             : absentCell(hidden),
          {phrases::jobAndContainer(process)},
          facts ? Cell{command, process.compute ? Colour::Text : Colour::Muted}
                : Cell{"Not visible", Colour::Muted, {}, hidden}};
}

struct SignalWords {
  ProcessSignal signal;
  const char* id;
  const char* menuText;
  const char* verb;
  const char* effect;
};

constexpr SignalWords kSignalWords[] = {
    {ProcessSignal::Interrupt, "interruptProcess", "&Interrupt the Process…", "Interrupt",
     "It gets SIGINT, as from Ctrl+C in its terminal."},
    {ProcessSignal::End, "endProcess", "&End the Process…", "End",
     "It gets SIGTERM, which asks it to end. Work that it has not saved may be lost."},
    {ProcessSignal::Kill, "killProcess", "&Kill the Process…", "Kill",
     "It gets SIGKILL, which ends it at once. Work that it has not saved is lost."}};

}  // namespace

ProcessTable::ProcessTable(Context& context) : WindowPart(context) {
  addCommands();
  filter_->setPlaceholderText("Filter by user, command or job");
  filter_->setClearButtonEnabled(true);
  filter_->setFixedWidth(30 * kGrid);
  summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QHBoxLayout* bar = addBar(*this);
  bar->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
  addWidgets(*bar, {filter_, onlyOwn_});
  bar->addWidget(summary_, 1);
  for (QAction* action : std::as_const(signalActions_)) addButton(*bar, action);
  states_->addWidget(table_);
  layout()->addWidget(states_);

  table_->makeSortable(kGpuMemoryColumn, Qt::DescendingOrder);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  table_->addActions(signalActions_);
  connect(filter_, &QLineEdit::textChanged, this, &ProcessTable::fill);
  connect(onlyOwn_, &QCheckBox::toggled, this, &ProcessTable::fill);
  connect(table_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this,
          &ProcessTable::showChoice);
  connect(table_, &Table::currentRowChanged, this, [this](int row) {
    if (row >= 0) choose(listed_[table_->keyAt(row)].key);
  });
  showChoice();
}

void ProcessTable::addCommands() {
  commands_.section("GPU", 3, this).addMenu("Process", "C&hosen Process");
  const MenuSection menu = commands_.section("Process", 1, this);
  for (const SignalWords& words : kSignalWords) {
    signalActions_ << menu.add(
        words.id, {words.menuText, {}, words.verb + QString("…"), "Only a process of your own"},
        [this, signal = words.signal] { signalChosen(signal); });
  }
}

void ProcessTable::present(const QList<GpuHistory>& gpus, const GpuSample& host) {
  hostText_ = host.host ? phrases::hostLoad(*host.host) : QString();
  if (!hostText_.isEmpty())
    hostText_.prepend(host.machine.isEmpty() ? "  ·  This machine: "
                                             : "  ·  " + host.machine + ": ");
  QList<GpuSample> latest;
  for (const GpuHistory& gpu : gpus) latest.append(gpu.latest());
  // Processes are read less often than the rest, and a list that was not read again is shared.
  const bool same = std::ranges::equal(latest, gpus_, [](const GpuSample& a, const GpuSample& b) {
    return a.processes && b.processes ? a.processes->constData() == b.processes->constData()
                                      : a.whyNoProcesses == b.whyNoProcesses;
  });
  gpus_ = latest;
  if (!same || listed_.isEmpty()) fill();
}

int ProcessTable::fullHeight() const {
  qsizetype rows = 0;
  for (const GpuSample& gpu : gpus_) rows += gpu.processes ? gpu.processes->size() : 0;
  // In steps, or the charts would jump with each process that comes or goes.
  constexpr int kStep = 3;
  return height() - states_->height() + table_->horizontalHeader()->sizeHint().height() +
         static_cast<int>(rows / kStep + 1) * kStep *
             table_->verticalHeader()->defaultSectionSize();
}

bool ProcessTable::passesFilter(const Listed& listed) const {
  const GpuProcess& process = listed.process;
  if (onlyOwn_->isChecked() && !(process.facts && process.facts->own)) return false;
  if (words_.isEmpty()) return true;
  const QString text = QStringList{QString::number(process.pid),
                                   process.facts ? process.facts->user : "Not visible",
                                   process.name,
                                   phrases::command(process),
                                   phrases::jobAndContainer(process),
                                   listed.key.process.machine}
                           .join(' ');
  QStringList gpus;
  for (const QString& word : words_) {
    if (word.startsWith("gpu:")) {
      gpus += word.mid(4).split(',', Qt::SkipEmptyParts);
    } else if (!text.contains(word, Qt::CaseInsensitive)) {
      return false;
    }
  }
  return gpus.isEmpty() || gpus.contains(QString::number(listed.key.gpu));
}

void ProcessTable::fill() {
  words_ = filter_->text().toLower().split(' ', Qt::SkipEmptyParts);
  listed_.clear();
  QList<Row> rows;
  // One that uses two GPUs has two rows, and counts once.
  std::set<ProcessKey> known;
  std::set<ProcessKey> passed;
  bool anyPlace = false;
  bool anyRemote = false;
  for (const GpuSample& gpu : std::as_const(gpus_)) {
    if (!gpu.processes) continue;
    for (const GpuProcess& process : *gpu.processes) {
      const Listed listed{{ProcessKey::of(gpu.machine, process), gpu.index}, process};
      known.insert(listed.key.process);
      if (!passesFilter(listed)) continue;
      passed.insert(listed.key.process);
      rows.append(processRow(listed.key, process, listed_.size()));
      listed_.append(listed);
      anyPlace = anyPlace || !rows.last()[8].text.isEmpty();
      anyRemote = anyRemote || !gpu.machine.isEmpty();
    }
  }
  {
    const QSignalBlocker quiet(table_);
    // Widths that followed the readings would shift, and would have every row measured.
    table_->setContents(
        {{"GPU", anyRemote ? Column::Text : Column::Number, (anyRemote ? 15 : 7) * kGrid},
         {"PID", Column::Number, 10 * kGrid},
         {"User", Column::Text, 12 * kGrid},
         {"GPU memory", Column::Number, 14 * kGrid},
         {"Busy", Column::Number, 8 * kGrid},
         {"CPU", Column::Number, 9 * kGrid},
         {"Host memory", Column::Number, 14 * kGrid, 110 * kGrid},
         {"Age", Column::Number, 12 * kGrid, 120 * kGrid},
         {"Job or container", Column::Text, 21 * kGrid, anyPlace ? 140 * kGrid : INT_MAX},
         {"Command", Column::Stretch}},
        rows);
  }
  const qint64 all = std::ssize(known);
  QString count = units::count(all) + (all == 1 ? " process" : " processes");
  if (passed.size() < known.size()) count.prepend(units::count(std::ssize(passed)) + " of ");
  const bool fits =
      summary_->fontMetrics().horizontalAdvance(count + hostText_) <= summary_->width();
  summary_->setText(fits ? count + hostText_ : count);
  if (rows.isEmpty())
    states_->setPlaceholder(all > 0 ? "No process passes the filter." : whyNone());
  states_->setEmpty(rows.isEmpty());
  showChoice();
}

QString ProcessTable::whyNone() const {
  for (const GpuSample& gpu : gpus_) {
    if (gpu.processes && !gpu.sharesHostMemory && gpu.reading(Metric::MemoryUsed).value > 64 << 20)
      return "The driver lists no process. In a container it may hide them.";
    if (gpu.processes) continue;
    if (gpu.whyNoProcesses == Absence::NotRead) return "Reading the processes…";
    return "The processes of " + phrases::gpuNumber(gpu) + " are not known. " +
           phrases::absence(gpu.whyNoProcesses) + '.';
  }
  return "No process is using a GPU.";
}

const ProcessTable::Listed* ProcessTable::chosenListed() const {
  const auto found = std::ranges::find(listed_, chosen_, &Listed::key);
  return found != listed_.end() ? &*found : nullptr;
}

void ProcessTable::choose(const std::optional<ProcessOnGpu>& process) {
  if (std::exchange(chosen_, process) == process) return;
  showChoice();
  emit chosenChanged();
}

void ProcessTable::showChoice() {
  const Listed* listed = chosenListed();
  table_->keepCurrent(listed != nullptr ? std::optional<qint64>(listed - listed_.constData())
                                        : std::nullopt);
  for (QAction* action : std::as_const(signalActions_))
    action->setEnabled(listed != nullptr && listed->process.facts && listed->process.facts->own);
}

void ProcessTable::signalChosen(ProcessSignal signal) {
  if (chosenListed() == nullptr) return;
  // A copy, since the table goes on changing while the question stands.
  const Listed target = *chosenListed();
  const SignalWords& words = *std::ranges::find(kSignalWords, signal, &SignalWords::signal);
  const QString& machine = target.key.process.machine;
  const QString title =
      phrases::processTitle(target.process) + (machine.isEmpty() ? "" : " on " + machine);
  const QString question =
      QString("%1 %2?\n\n%3\n\n%4")
          .arg(words.verb, title, phrases::command(target.process).left(300), words.effect);
  if (ask(this, question, QMessageBox::Yes | QMessageBox::Cancel, QMessageBox::Cancel) !=
      QMessageBox::Yes)
    return;
  signaller_.signal(target.key.process, signal, [this, title](const Result<void>& sent) {
    signaller_.stop();
    workbench_.notify(sent ? "The signal was sent to " + title + '.'
                           : (sent.error().message + ' ' + sent.error().remedy).trimmed());
  });
}

}  // namespace kernelpad::ui
