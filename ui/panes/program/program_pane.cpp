#include <QFileInfo>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMainWindow>

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "core/report/program_text.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/kit/wrapping_bar.h"
#include "ui/panes/program/findings_table.h"
#include "ui/panes/program/program_dialog.h"
#include "ui/panes/program/transcript_view.h"
#include "ui/state/documents.h"
#include "ui/state/host_problems.h"
#include "ui/state/trust_request.h"

namespace kernelpad::ui {
namespace {

Colour colourOfOutcome(const Execution& execution) {
  if (execution.stage != Execution::Stage::Ended) return Colour::Text;
  if (execution.problem || execution.offeredEdit()) return Colour::Warning;
  if (!execution.ok()) return Colour::Bad;
  return execution.count(Diagnostic::Severity::Warning) > 0 ? Colour::Warning : Colour::Good;
}

/// What was run, and where.
QString subjectOfRun(const ProgramRecord& record) {
  QStringList words{QFileInfo(record.order.build.files.first().name).fileName()};
  for (const QString& argument : record.order.settings.arguments)
    words << (argument.contains(' ') ? '"' + argument + '"' : argument);
  if (!record.inputFile.isEmpty()) words << "<" << QFileInfo(record.inputFile).fileName();
  constexpr qsizetype kMostCharacters = 80;
  QString command = words.join(' ');
  if (command.size() > kMostCharacters) command = command.left(kMostCharacters) + "…";
  const DeviceInfo& device = record.order.build.device;
  if (device.simulated) return command + "  ·  In the simulator, elapsed times mean nothing.";
  return device.id.isEmpty() ? command : command + "  ·  " + device.title();
}

/// A line edit would take Ctrl+D to delete a character.
class InputLine : public QLineEdit {
 public:
  explicit InputLine(QAction& end) : end_(end) {
    setAccessibleName("Program's input");
    setPlaceholderText("If the program asks for input, type it here");
    setFont(codeFont());
    setMaxLength(1 << 20);
  }

 protected:
  void keyPressEvent(QKeyEvent* event) override {
    if (event->keyCombination() == (Qt::CTRL | Qt::Key_D)) {
      end_.trigger();
    } else {
      QLineEdit::keyPressEvent(event);
    }
  }

 private:
  QAction& end_;
};

/// How the whole program's run went, what was wrong with it, and what it printed.
class ProgramPane : public PlaceholderStack, private WindowPart {
 public:
  explicit ProgramPane(Context& context) : WindowPart(context) {
    context.get<HostProblems>();
    addCommands();
    addWidget(makeContents());
    connect(input_, &QLineEdit::returnPressed, this, [this] { sendInput("\n"); });
    connect(findings_, &Table::rowChosen, this, [this](int row) {
      const Diagnostic finding = findings_->at(row);
      if (finding.line)
        documents_.reveal(finding.file, {*finding.line, finding.column.value_or(1)});
    });
    connect(&program_, &CurrentProgram::changed, this, &ProgramPane::refresh);
    connect(&documents_, &Documents::renamed, this, &ProgramPane::refresh);
    connect(&program_, &CurrentProgram::grew, this, &ProgramPane::showOutput);
    connect(&chosen_, &ChosenProgram::changed, &arrival_, qOverload<>(&QTimer::start));
    connect(commands_.action("run"), &QAction::triggered, this, [this] {
      chosen_.update();
      if (isVisible() && chosen_.document() != nullptr && !chosen_.standsAlone())
        workbench_.show("Result");
    });
    refresh();
  }

 private:
  void addCommands() {
    const MenuSection menu = commands_.section("Run", 7, this);
    menu.add("programSettings",
             {.text = "Progra&m Settings…",
              .brief = "Settings…",
              .toolTip = "The program's arguments, further files, input, folder and time limit"},
             [this] { editSettings(); });
    menu.add("endInput",
             {.text = "End the Program's Input",
              .brief = "End input",
              .toolTip = "Tell the program that no more input will come (Ctrl+D)"},
             [this] {
               sendInput({});
               program_.endInput();
             });
    menu.add("shrinkProgram",
             {.text = "Shrink the Program and Run It",
              .brief = "Make the edit and run again",
              .toolTip = "Make the offered edit, which Undo takes back"},
             [this] { program_.applyOfferedEdit(); });
  }

  QWidget* makeContents() {
    QWidget* contents = surface();
    QVBoxLayout* layout = addColumn(*contents);
    auto* heading = new QVBoxLayout;
    heading->setContentsMargins(2 * kGrid, kGrid, 2 * kGrid, kGrid / 2);
    heading->setSpacing(kGrid / 2);
    addWidgets(*heading, {state_, outcome_, detail_});
    layout->addLayout(heading);
    // These two have half of the margin themselves.
    auto* inset = new QVBoxLayout;
    inset->setContentsMargins(kGrid, 0, 0, kGrid / 2);
    inset->setSpacing(kGrid / 2);
    layout->addLayout(inset, 1);
    auto* actions = new WrappingBar(*inset);
    addOccasionalButton(*actions, commands_.action("shrinkProgram"));
    doctor_ = addButton(*actions, commands_.action("showDoctor"));
    addButton(*actions, commands_.action("programSettings"));
    addButton(*actions, commands_.action("showTimeline"));
    inset->addWidget(findings_, 1);
    layout->addWidget(separator(Qt::Horizontal));
    output_->addWidget(transcript_);
    layout->addSpacing(kGrid / 2);
    output_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    output_->setMinimumHeight(7 * kGrid);
    layout->addWidget(output_, 1);
    cut_->setContentsMargins(2 * kGrid, kGrid / 2, 2 * kGrid, kGrid / 2);
    QHBoxLayout* typing = addRow(*typing_, {2 * kGrid, kGrid, 2 * kGrid, kGrid}, kGrid);
    typing->addWidget(input_);
    addButton(*typing, commands_.action("endInput"));
    addWidgets(*layout, {cut_, typing_});
    return contents;
  }

  void editSettings() {
    const QString file = chosen_.document()->name();
    auto* dialog = new ProgramDialog(file, &context_.window());
    connect(dialog, &QDialog::accepted, this,
            [=, this] { chosen_.setChoices(file, dialog->choices()); });
    dialog->open();
  }

  void sendInput(const QString& ending) {
    program_.type(input_->text() + ending);
    input_->clear();
  }

  /// The pane in front is the one where Ctrl+Return will put its answer.
  void followRunKey() {
    if (chosen_.standsAlone()) {
      workbench_.show("Program");
    } else if (isVisible() && chosen_.document() != nullptr) {
      workbench_.show("Result");
    }
  }

  void refresh() {
    const Document* main = chosen_.document();
    const ProgramRecord* record = program_.record();
    commands_.action("programSettings")->setEnabled(main != nullptr && main->hasFile());
    commands_.action("endInput")->setEnabled(program_.takesInput());
    commands_.action("shrinkProgram")->setEnabled(program_.offeredEdit().has_value());
    const int number = record != nullptr ? record->number : 0;
    if (std::exchange(number_, number) != number) transcript_->restart();
    if (!program_.takesInput() && typing_->isAncestorOf(focusWidget()) && focusWidget()->hasFocus())
      emit documents_.focusWanted();
    typing_->setVisible(program_.takesInput());
    setEmpty(record == nullptr || program_.awaitsTrust());
    if (isEmpty()) {
      presentEmpty(main);
    } else {
      present(*record);
    }
    const bool filled = main != nullptr || record != nullptr;
    if (std::exchange(filled_, filled) != filled) workbench_.setFilled("Program", filled);
  }

  void presentEmpty(const Document* main) {
    if (main == nullptr) {
      setPlaceholder("A file with a main() can run as a whole program, whose output appears here.");
    } else if (program_.awaitsTrust()) {
      const bool saved = !TrustedFolders::folderOf(main->name()).isEmpty();
      setPlaceholder(
          trustRequest({Problem::Cause::Usage, "A program can do whatever you can."}, main->name()),
          commands_.action(saved ? "trustFolder" : "saveAs"));
    } else if (program_.busy()) {
      setPlaceholder("Looking for GPUs…", commands_.action("stop"));
    } else {
      setPlaceholder(QString("Press %1 to build this program and run its main().")
                         .arg(chosen_.standsAlone() ? "Ctrl+Return" : "Ctrl+R"),
                     commands_.action("runProgram"));
    }
  }

  void present(const ProgramRecord& record) {
    const Execution& execution = record.execution;
    const bool stale = record.files.outdated();
    state_->setText(stale && !execution.busy() ? "The text has changed since this run."
                                               : subjectOfRun(record));
    outcome_->setText(phrases::outcome(execution) + (execution.busy() ? "…" : ""));
    outcome_->setColour(stale ? Colour::Muted : colourOfOutcome(execution));
    detail_->present(execution.problem ? phrases::problem(*execution.problem)
                                       : program_.obstacle());
    doctor_->setVisible(execution.problem && execution.problem->cause == Problem::Cause::Machine);
    findings_->present(execution, record.order.build.files.first().name, stale);
    transcript_->setStale(stale);
    cut_->present(execution.outputCut ? QString("Only the first %1 of each output is shown.")
                                            .arg(units::bytes(Execution::kMostOutputBytes))
                                      : QString());
    QString nothing;
    if (execution.stage == Execution::Stage::Running) nothing = "Nothing has been printed yet.";
    if (execution.exitCode) nothing = "The program printed nothing.";
    output_->setPlaceholder(nothing);
    showOutput();
  }

  void showOutput() {
    const ProgramRecord* record = program_.record();
    output_->setEmpty(record == nullptr || record->transcript.text().isEmpty());
    transcript_->catchUp();
  }

  Documents& documents_ = context_.get<Documents>();
  ChosenProgram& chosen_ = context_.get<ChosenProgram>();
  CurrentProgram& program_ = context_.get<CurrentProgram>();
  PlainLabel* state_ = named("State of the program", paragraph(Colour::Muted));
  PlainLabel* outcome_ = named("Outcome", paragraph(Colour::Text, TextSize::Large, true));
  PlainLabel* detail_ = named("Why it was not run", paragraph());
  QToolButton* doctor_ = nullptr;
  FindingsTable* findings_ = new FindingsTable;
  PlaceholderStack* output_ = new PlaceholderStack;
  TranscriptView* transcript_ = new TranscriptView([this]() -> const Transcript* {
    const ProgramRecord* record = program_.record();
    return record != nullptr ? &record->transcript : nullptr;
  });
  PlainLabel* cut_ = named("Limit of the output", paragraph(Colour::Warning));
  QWidget* typing_ = new QWidget;
  InputLine* input_ = new InputLine(*commands_.action("endInput"));
  /// After the layout that a start restores.
  Delay arrival_{0, [this] { followRunKey(); }};
  /// Of the record whose transcript is shown.
  int number_ = 0;
  bool filled_ = false;
};

const Registration<ProgramPane> kProgramPane(PaneInfo{.title = "Progra&m",
                                                      .order = 2,
                                                      .area = Qt::RightDockWidgetArea,
                                                      .tall = true,
                                                      .closedWhileEmpty = true});

}  // namespace
}  // namespace kernelpad::ui
