#include "ui/shell/playground_page.h"

#include <QBoxLayout>
#include <QFileInfo>

#include "ui/editor/cost_margin.h"
#include "ui/panes/assembly/assembly_pane.h"
#include "ui/panes/buffers/buffers_pane.h"
#include "ui/panes/counts/counts_pane.h"
#include "ui/panes/history/history_pane.h"
#include "ui/panes/launch/launch_form.h"
#include "ui/panes/occupancy/occupancy_pane.h"
#include "ui/panes/output/output_pane.h"
#include "ui/panes/problems/problems_pane.h"
#include "ui/panes/result/result_pane.h"
#include "ui/panes/sweep/sweep_pane.h"
#include "ui/panes/targets/targets_pane.h"
#include "ui/panes/warps/warps_pane.h"
#include "ui/shell/hand_offs.h"
#include "ui/shell/presentation.h"
#include "ui/shell/run_bar.h"

namespace kernelpad::ui {

namespace {

constexpr int kAssemblyTab = 7;

/// Gives the second of two panes at least `pixels`, or three fifths of the room if that is less.
void widenLast(QSplitter& splitter, int pixels) {
  const QList<int> sizes = splitter.sizes();
  const int last = std::max(sizes[1], std::min(pixels, (sizes[0] + sizes[1]) * 3 / 5));
  splitter.setSizes({sizes[0] + sizes[1] - last, last});
}

}  // namespace

PlaygroundPage::PlaygroundPage(Session& session, const Actions& actions)
    : session_(session),
      actions_(actions),
      editors_(new EditorArea(actions)),
      tabs_(&editors_->tabs()),
      result_(new ResultPane(actions)),
      panes_(new QTabWidget),
      problems_(new ProblemsPane),
      output_(new OutputPane),
      counts_(new CountsPane),
      occupancy_(new OccupancyPane(session)),
      targets_(new TargetsPane(session)),
      launch_(new LaunchForm(session, actions)),
      assembly_(new AssemblyPane(session, actions)),
      buffers_(new BuffersPane(session, actions)),
      handOffs_(new HandOffs(session, actions, this)),
      tracer_(new WarpTracer(session)),
      warps_(new WarpsPane(session, *tracer_, actions)),
      beside_(new QSplitter(Qt::Vertical)),
      across_(new QSplitter(Qt::Horizontal)),
      down_(new QSplitter(Qt::Vertical)) {
  panes_->setDocumentMode(true);
  panes_->tabBar()->setAccessibleName("Panes");
  panes_->addTab(problems_, "Problems");
  panes_->addTab(output_, "Output");
  panes_->addTab(launch_, "Launch");
  auto* sweep = new SweepPane(session, actions);
  auto* history = new HistoryPane(session, actions);
  panes_->addTab(buffers_, "Buffers");
  panes_->addTab(warps_, "Warps");
  panes_->addTab(sweep, "Sweep");
  panes_->addTab(history, "History");
  panes_->addTab(assembly_, "Assembly");
  panes_->addTab(counts_, "Counts");
  panes_->addTab(occupancy_, "Occupancy");
  panes_->addTab(targets_, "Targets");
  for (int tab = 0; tab < panes_->count(); ++tab) {
    actions.panes
        ->addAction(panes_->tabText(tab), this,
                    [this, pane = panes_->widget(tab)] {
                      actions_.showPlayground->trigger();
                      panes_->setCurrentWidget(pane);
                    })
        ->setShortcut(tab < 10 ? QKeySequence(QString("Alt+%1").arg((tab + 1) % 10))
                               : QKeySequence());
  }
  beside_->addWidget(result_);
  down_->addWidget(editors_);
  auto* runBar = new RunBar(session, actions);
  presentation_ = new Presentation(session, actions, *down_, *panes_,
                                   {runBar, beside_, tabs_->tabBar(), panes_->tabBar()});
  across_->addWidget(down_);
  across_->addWidget(beside_);
  for (QSplitter* splitter : {across_, down_, beside_}) {
    splitter->setChildrenCollapsible(false);
    splitter->setStretchFactor(0, 1);
  }
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(runBar);
  layout->addWidget(separator(Qt::Horizontal));
  layout->addWidget(across_, 1);
  layout->addWidget(presentation_->bar());

  connect(tabs_, &DocumentTabs::currentDocumentChanged, &session, &Session::setDocument);
  connect(tabs_, &DocumentTabs::historyAbandoned, &session.history(), &HistoryKeeper::abandon);
  connect(&session, &Session::changed, this, &PlaygroundPage::refresh);
  connect(result_, &ResultPane::variantChosen, this, &PlaygroundPage::refresh);
  connect(problems_, &ProblemsPane::chosen, this, [this](const Diagnostic& problem) {
    if (problem.line) reveal(problem.file, {*problem.line, problem.column.value_or(1)});
  });
  const auto revealLine = [this](int line) { reveal(tabs_->current()->name(), {line, 1}); };
  connect(result_, &ResultPane::lineChosen, this, revealLine);
  connect(counts_, &CountsPane::lineChosen, this, revealLine);
  connect(assembly_, &AssemblyPane::lineChosen, this,
          [this](int line) { tabs_->current()->moveCaretTo({line}); });
  connect(problems_, &ProblemsPane::fixChosen, this,
          [this](const Diagnostic& problem) { tabs_->current()->apply(problem.fix); });
  connect(panes_, &QTabWidget::currentChanged, this, [=, this] {
    if (presentation_->active()) return;
    if (QList<QWidget*>{assembly_, buffers_, sweep, history}.contains(panes_->currentWidget()))
      widenLast(*down_, 40 * kGrid);
    if (panes_->currentWidget() == warps_) widenLast(*down_, 44 * kGrid);
  });
  connect(actions.sweep, &QAction::triggered, this,
          [this, sweep] { panes_->setCurrentWidget(sweep); });
  connect(actions.assemblyBeside, &QAction::toggled, this, &PlaygroundPage::placeAssembly);
  connect(actions.leaveEditor, &QAction::triggered, this, &PlaygroundPage::toggleFocus);
  connectRunActions();
  connectTeaching();
}

void PlaygroundPage::connectTeaching() {
  tracer_->setParent(this);
  const auto showWarps = [this] {
    actions_.showPlayground->trigger();
    presentation_->setView("Warps");
    panes_->setCurrentWidget(warps_);
    refresh();
  };
  connect(warps_, &WarpsPane::wanted, this, showWarps);
  connect(actions_.showFault, &QAction::triggered, this, [this, showWarps] {
    showWarps();
    const QList<Fault>& faults = result_->shownVariant(*session_.document())->faults;
    warps_->showFault(
        *std::ranges::find_if(faults, &std::optional<Instant>::has_value, &Fault::instant));
  });
  connect(buffers_, &BuffersPane::elementClicked, this,
          [this](const BufferInfo& buffer, qint64 element) {
            warps_->findWriter(buffer, element,
                               [this](const QString& sentence) { buffers_->describe(sentence); });
          });
  connect(tracer_, &WarpTracer::changed, this, &PlaygroundPage::refresh);
  connect(actions_.lineCosts, &QAction::toggled, this, &PlaygroundPage::refresh);
  connect(presentation_, &Presentation::changed, this, &PlaygroundPage::refresh);
  connect(presentation_, &Presentation::variantChosen, result_, &ResultPane::chooseVariant);
}

void PlaygroundPage::setPresenting(bool presenting) {
  if (presenting) beforePresenting_ = saveLayout();
  warps_->setPresenting(presenting);
  presentation_->setActive(presenting);
  if (presenting) return;
  restoreLayout(std::exchange(beforePresenting_, {}));
  tabs_->current()->setFocus();
}

void PlaygroundPage::showCosts(const VariantResult* variant) {
  const Document& document = *session_.document();
  const RunResult* simulated = tracer_->run();
  const bool wanted = actions_.lineCosts->isChecked() && !presentation_->active();
  const Profile* profile = nullptr;
  if (simulated != nullptr && variant != nullptr) {
    const auto own = std::ranges::find(simulated->variants, variant->name, &VariantResult::name);
    if (own != simulated->variants.end() && own->profile) profile = &*own->profile;
  }
  const bool current = document.resultIsCurrent() && !session_.running();
  document.costs().present(wanted && current ? profile : nullptr, wanted && !current);
}

void PlaygroundPage::placeAssembly(bool beside) {
  if (beside) {
    beside_->addWidget(assembly_);
    assembly_->show();
    beside_->setSizes({height() / 4, height() * 3 / 4});
    widenLast(*across_, 68 * kGrid);
  } else {
    panes_->setCurrentIndex(panes_->insertTab(kAssemblyTab, assembly_, "Assembly"));
  }
}

void PlaygroundPage::connectRunActions() {
  connect(actions_.run, &QAction::triggered, &session_, &Session::run);
  connect(actions_.stop, &QAction::triggered, this, [this] {
    presentation_->active() && !session_.running() && !session_.deviceBusy()
        ? presentation_->escape()
        : session_.stop();
  });
  connect(actions_.live, &QAction::toggled, &session_, &Session::setLive);
  connect(actions_.pin, &QAction::triggered, &session_.history(), &HistoryKeeper::pinNewest);
  connect(actions_.measure, &QAction::triggered, &session_.ceilings(), &CeilingsKeeper::giveWay);
  connect(actions_.nextProblem, &QAction::triggered, this, &PlaygroundPage::goToNextProblem);
  for (QActionGroup* group : {actions_.caches, actions_.timers, actions_.timeLimits}) {
    connect(group, &QActionGroup::triggered, this, [this] {
      const auto chosen = [](const QActionGroup* choices) {
        return choices->checkedAction()->data().toInt();
      };
      session_.setSettings({.cache = static_cast<CacheState>(chosen(actions_.caches)),
                            .method = static_cast<TimingMethod>(chosen(actions_.timers)),
                            .timeLimitSeconds = static_cast<double>(chosen(actions_.timeLimits))});
    });
  }
}

void PlaygroundPage::refresh() {
  const Document* document = session_.document();
  if (document == nullptr) return;
  actions_.stop->setEnabled(session_.running() || session_.deviceBusy() || presentation_->active());
  const VariantResult* variant = result_->shownVariant(*document);
  actions_.pin->setEnabled(
      variant != nullptr && !document->result()->busy() &&
      !std::ranges::all_of(document->result()->variants, &VariantResult::failed));
  actions_.showFault->setEnabled(
      variant != nullptr &&
      std::ranges::any_of(variant->faults, &std::optional<Instant>::has_value, &Fault::instant));
  handOffs_->present(variant);
  result_->present(session_);
  const QList<Diagnostic> problems = document->problems();
  problems_->present(problems, *document);
  actions_.applyFix->setEnabled(document->fixableProblem().has_value());
  launch_->refresh();
  output_->present(variant);
  counts_->present(variant, *document);
  connect(document, &QsciScintilla::cursorPositionChanged, this, &PlaygroundPage::followCaret,
          Qt::UniqueConnection);
  followCaret();

  const auto title = [this](QWidget* pane, const QString& name, qsizetype count) {
    panes_->setTabText(panes_->indexOf(pane),
                       count > 0 ? QString("%1 (%2)").arg(name).arg(count) : name);
  };
  title(problems_, "Problems",
        problems.size() -
            std::ranges::count(problems, Diagnostic::Severity::Note, &Diagnostic::severity));
  title(output_, "Output", output_->lineCount());
  followShowLines(*document);
  warps_->present(variant != nullptr ? variant->name : QString());
  showCosts(variant);
  presentation_->present(variant);
  buffers_->present(variant);  // last, because a slider may edit the text
}

void PlaygroundPage::followShowLines(const Document& document) {
  if (!document.result() || document.result()->busy()) return;
  QStringList shown;
  for (const ProgramStorage& storage : document.result()->request.program.storage) {
    if (storage.view) shown.append(document.name() + storage.name + *storage.view);
  }
  const bool anyFault =
      std::ranges::any_of(document.result()->variants,
                          [](const VariantResult& variant) { return !variant.faults.isEmpty(); });
  if (!anyFault && std::exchange(shown_, shown) != shown && !shown.isEmpty() &&
      panes_->currentWidget() == problems_)
    panes_->setCurrentWidget(buffers_);
}

void PlaygroundPage::followCaret() {
  occupancy_->refresh();
  targets_->refresh();
  assembly_->refresh();
}

void PlaygroundPage::reveal(const QString& file, TextPosition position) {
  Document* document = tabs_->current();
  if (file != document->name()) document = QFileInfo(file).isFile() ? tabs_->open(file) : nullptr;
  if (document == nullptr) return;
  document->moveCaretTo(position);
  document->setFocus();
}

void PlaygroundPage::goToNextProblem() {
  const Document& document = *tabs_->current();
  const QList<Diagnostic> problems = document.problems();
  QMap<TextPosition, int> rows;
  for (int row = 0; row < problems.size(); ++row) {
    const Diagnostic& problem = problems[row];
    if (problem.line && problem.file == document.name())
      rows.insert({*problem.line, problem.column.value_or(1)}, row);
  }
  panes_->setCurrentWidget(problems_);
  if (rows.isEmpty()) return;
  auto next = rows.upperBound(document.caret());
  if (next == rows.end()) next = rows.begin();
  problems_->select(next.value());
  reveal(document.name(), next.key());
}

void PlaygroundPage::toggleFocus() {
  const bool leaves = tabs_->current()->hasFocus();
  actions_.showPlayground->trigger();
  (leaves ? static_cast<QWidget*>(panes_->tabBar()) : tabs_->current())
      ->setFocus(Qt::TabFocusReason);
}

QVariantList PlaygroundPage::saveLayout() const {
  return {across_->saveState(), down_->saveState(), actions_.assemblyBeside->isChecked(),
          beside_->saveState()};
}

void PlaygroundPage::restoreLayout(const QVariantList& layout) {
  actions_.assemblyBeside->setChecked(layout.value(2).toBool());
  beside_->restoreState(layout.value(3).toByteArray());
  if (!across_->restoreState(layout.value(0).toByteArray()))
    across_->setSizes({across_->width() - 58 * kGrid, 58 * kGrid});
  if (!down_->restoreState(layout.value(1).toByteArray()))
    down_->setSizes({down_->height() - 25 * kGrid, 25 * kGrid});
}

}  // namespace kernelpad::ui
