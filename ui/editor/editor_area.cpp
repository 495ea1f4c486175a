#include "ui/editor/editor_area.h"

#include <QApplication>
#include <QPushButton>

#include "ui/editor/assistant.h"
#include "ui/editor/code_commands.h"
#include "ui/editor/cost_margin.h"
#include "ui/editor/editor_debugging.h"
#include "ui/kit/controls.h"
#include "ui/kit/preferences.h"
#include "ui/state/current_diagnosis.h"
#include "ui/state/current_run.h"
#include "ui/state/shown_result.h"
#include "ui/state/warp_tracer.h"

namespace kernelpad::ui {

EditorArea::EditorArea(Context& context) : WindowPart(context) {
  QVBoxLayout* layout = addColumn(*this);
  layout->addWidget(splitterOf({tabs_, split_}, {100 * kGrid, 100 * kGrid}), 1);
  auto* code =
      new CodeCommands(context, *split_, [this]() -> DocumentEditor& { return activeEditor(); });
  const auto followClicks = [code](const DocumentEditor& editor) {
    connect(&editor, &CodeEditor::definitionWanted, code, &CodeCommands::goToDefinition);
  };
  split_->onOpened = [this, followClicks](const DocumentEditor& editor) {
    followClicks(editor);
    connect(&editor, &QsciScintilla::cursorPositionChanged, this, &EditorArea::reportCaret);
  };
  connect(&documents_, &Documents::secondCaretWanted, this, [this](TextPosition position) {
    workbench_.show("Playground");
    activeEditor().moveCaretTo(position);
    giveFocusTo(activeEditor());
  });
  tabs_->closesAnotherView = [this] {
    const bool second = &activeEditor() != tabs_->editor();
    if (second) split_->dismiss();
    return second;
  };
  tabs_->edited = [this]() -> Document& { return activeEditor().shown(); };
  connect(qApp, &QApplication::focusChanged, this,
          [this](QWidget* /*old*/, QWidget* now) { followFocus(now); });
  addWidgets(*layout,
             {conflictBar_, find_, code->bar(), (new EditorDebugging(context, *tabs_))->bar()});
  conflictBar_->hide();

  connect(&documents_, &Documents::opened, this, [this, followClicks](const Document* document) {
    followClicks(*tabs_->editorOf(*document));
    connect(document, &Document::savingStateChanged, this, &EditorArea::showConflict);
  });
  connect(&documents_, &Documents::currentChanged, this, [this] {
    splitIsActive_ = false;
    reportCaret();
    setFocusProxy(tabs_->editor());
    find_->setEditor(tabs_->editor());
    showConflict();
  });
  addCommands();
  addLineCosts();
}

// Its children lose the focus as they go.
EditorArea::~EditorArea() { disconnect(qApp, nullptr, this, nullptr); }

DocumentEditor& EditorArea::activeEditor() const {
  return splitIsActive_ && split_->editor() != nullptr ? *split_->editor() : *tabs_->editor();
}

void EditorArea::followFocus(const QWidget* focused) {
  if (focused == nullptr || (focused != split_->editor() && focused != tabs_->editor())) return;
  splitIsActive_ = focused == split_->editor();
  find_->setEditor(&activeEditor());
  reportCaret();
}

void EditorArea::reportCaret() {
  const DocumentEditor* second = splitIsActive_ ? split_->editor() : nullptr;
  documents_.setSecondCaret(second != nullptr ? std::optional(second->caret()) : std::nullopt);
}

QWidget* EditorArea::makeConflictBar() {
  auto* bar = new QWidget;
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
  conflict_->setAccessibleName("Conflict");
  conflict_->setWordWrap(true);
  row->addWidget(conflict_, 1);
  const auto offer = [&](const QString& text, const auto& choose) {
    auto* button = named(text, new QPushButton(text));
    row->addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, choose] {
      choose(documents_.current());
      tabs_->editor()->setFocus();
    });
  };
  offer("Reload", [this](Document& document) {
    if (const Result<void> reloaded = document.reload(); !reloaded) tell(this, reloaded.error());
  });
  offer("Keep mine", [](Document& document) { document.keepOwnText(); });
  return bar;
}

void EditorArea::showConflict() {
  const Document& document = documents_.current();
  const bool gone = document.onDisk() == Document::OnDisk::Gone;
  conflict_->setText(document.title() + (gone ? " is no longer on disk."
                                              : " was changed both here and by another program."));
  conflictBar_->findChild<QPushButton*>()->setHidden(gone);
  conflictBar_->setHidden(document.onDisk() == Document::OnDisk::Same);
}

void EditorArea::addCommands() {
  const auto add = [&](const char* menu, int section, const char* id, const Command& command,
                       const std::function<void(CodeEditor*)>& carryOut) {
    commands_.section(menu, section, this).add(id, command, [this, carryOut] {
      if (isVisible()) carryOut(&activeEditor());
    });
  };
  add("Edit", 1, "undo", {"&Undo", {QKeySequence::Undo}}, &CodeEditor::undo);
  add("Edit", 1, "redo", {"&Redo", {{"Ctrl+Shift+Z"}}}, &CodeEditor::redo);
  add("Edit", 2, "cut", {"Cu&t", {QKeySequence::Cut}}, &CodeEditor::cut);
  add("Edit", 2, "copy", {"&Copy", {QKeySequence::Copy}}, &CodeEditor::copy);
  add("Edit", 2, "paste", {"&Paste", {QKeySequence::Paste}}, &CodeEditor::paste);
  add("Edit", 2, "selectAll", {"Select &All", {QKeySequence::SelectAll}},
      [](CodeEditor* editor) { editor->selectAll(); });
  add("Edit", 3, "find", {"&Find…", {{"Ctrl+F"}}}, [this](CodeEditor*) { find_->open(false); });
  add("Edit", 3, "replace", {"R&eplace…", {{"Ctrl+H"}}},
      [this](CodeEditor*) { find_->open(true); });
  add("Edit", 3, "findNext", {"Find &Next", {{"F3"}}}, [this](CodeEditor*) { find_->findNext(); });
  add("Edit", 3, "findPrevious", {"Find Pre&vious", {{"Shift+F3"}}},
      [this](CodeEditor*) { find_->findPrevious(); });
  add("Edit", 4, "toggleComment", {"Toggle Co&mment", {{"Ctrl+/"}}}, &CodeEditor::toggleComment);
  add("Edit", 4, "complete", {"Complete &Word", {{"Ctrl+Space"}}},
      [](CodeEditor* editor) { editor->assistant().complete(); });

  const auto zoom = [](int points) {
    return [points](CodeEditor*) { Preferences::instance().zoomBy(points); };
  };
  add("View", 3, "zoomIn", {"Zoom &In", {{"Ctrl++"}, {"Ctrl+="}}}, zoom(1));
  add("View", 3, "zoomOut", {"Zoom &Out", {{"Ctrl+-"}}}, zoom(-1));
  add("View", 3, "resetZoom", {"Reset &Zoom", {{"Ctrl+0"}}}, [](CodeEditor*) {
    Preferences::instance().zoomBy(Preferences::defaults().fontSize - preferences().fontSize);
  });
  add("View", 3, "toggleFold", {"&Fold or Unfold", {{"Ctrl+M"}}}, [](CodeEditor* editor) {
    // Scintilla takes a line within a block for that block.
    editor->SendScintilla(QsciScintilla::SCI_TOGGLEFOLD, editor->caret().line - 1);
  });
  add("View", 3, "foldAll", {"Fo&ld All"}, [](CodeEditor* editor) {
    editor->SendScintilla(QsciScintilla::SCI_FOLDALL, QsciScintilla::SC_FOLDACTION_CONTRACT);
  });
  add("View", 3, "unfoldAll", {"Unfold All"}, [](CodeEditor* editor) {
    editor->SendScintilla(QsciScintilla::SCI_FOLDALL, QsciScintilla::SC_FOLDACTION_EXPAND);
  });
}

void EditorArea::addLineCosts() {
  const auto* run = &context_.get<CurrentRun>();
  const auto* shown = &context_.get<ShownResult>();
  const auto* tracer = &context_.get<WarpTracer>();
  const auto* diagnosis = &context_.get<CurrentDiagnosis>();
  QAction* toggle = commands_.section("Warp", 6, this)
                        .add("lineCosts", {.text = "Line &Costs in the Margin", .checkable = true});
  toggle->setChecked(true);
  const auto present = [=, this] {
    DocumentEditor* editor = tabs_->editor();
    if (editor == nullptr || &editor->shown() != &shown->document()) return;
    const VariantResult* simulated = tracer->variant();
    const bool wanted = toggle->isChecked() && !workbench_.presenting();
    const bool current = shown->document().resultIsCurrent() && !run->running();
    const bool counted = simulated != nullptr && simulated->profile;
    editor->costs().present(wanted && current && counted ? &*simulated->profile : nullptr,
                            wanted && current ? diagnosis->diagnosis() : nullptr,
                            wanted && (!current || diagnosis->underWay()));
  };
  connect(toggle, &QAction::toggled, this, present);
  connect(&workbench_, &Workbench::presentingChanged, this, present);
  connect(run, &CurrentRun::activityChanged, this, present);
  connectAll(shown, {&ShownResult::variantChanged, &ShownResult::outdated}, this, present);
  connect(tracer, &WarpTracer::runChanged, this, present);
  connect(diagnosis, &CurrentDiagnosis::changed, this, present);
  connect(&documents_, &Documents::currentChanged, this, present);
}

}  // namespace kernelpad::ui
