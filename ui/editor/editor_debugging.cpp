#include "ui/editor/editor_debugging.h"

#include "core/report/value_text.h"
#include "core/source/watch_expression.h"
#include "ui/state/debugger.h"

namespace kernelpad::ui {
namespace {

QString expressionIn(const CodeEditor& editor, TextPosition position) {
  return watchExpressionAt(editor.text(position.line - 1), position.column - 1);
}

}  // namespace

EditorDebugging::EditorDebugging(Context& context, DocumentTabs& tabs)
    : QObject(&tabs), WindowPart(context), tabs_(tabs), debugger_(context.get<Debugger>()) {
  connect(&context.get<Documents>(), &Documents::currentChanged, this, [this] {
    bar_->hide();
    if (DocumentEditor* editor = tabs_.editor(); editor != nullptr && !editor->askForValue)
      attach(*editor);
  });
  addCommands();
}

void EditorDebugging::attach(DocumentEditor& editor) {
  const Document& document = editor.shown();
  editor.askForValue = [this, &editor, &document](TextPosition position, const auto& done) {
    if (const QString expression = expressionIn(editor, position); !expression.isEmpty())
      debugger_.evaluate(document, position.line, expression, [done](const ShownValue& value) {
        done(phrases::valueInAllLanes(value));
      });
  };
  connect(&breakpoints_, &Breakpoints::changed, &editor, [this, &editor, &document] {
    if (editor.breakpoints() != breakpoints_.of(document))
      editor.setBreakpoints(breakpoints_.of(document));
  });
  // The marks have moved with their lines.
  const auto follow = [this, &editor, &document] {
    breakpoints_.set(document, editor.breakpoints());
  };
  connect(&editor, &QsciScintilla::linesChanged, &editor, follow);
  connect(&editor, &CodeEditor::breakpointsMoved, &editor, follow);
  connect(&editor, &QsciScintilla::marginClicked, this,
          [this, &editor, &document](int /*margin*/, int line, Qt::KeyboardModifiers keys) {
            if (keys == Qt::NoModifier) {
              breakpoints_.toggle(document, line + 1);
            } else {
              bar_->open(editor, line + 1);
            }
          });
}

void EditorDebugging::addCommands() {
  const auto atCaret = [this](const auto& act) {
    return [this, act] {
      if (tabs_.isVisible() && tabs_.editor() != nullptr)
        act(*tabs_.editor(), tabs_.editor()->caret());
    };
  };
  const MenuSection menu = commands_.section("Warp", 3, this);
  menu.add("toggleBreakpoint", {"S&et or Remove a Breakpoint", {{"Ctrl+F9"}}},
           atCaret([this](const DocumentEditor& editor, TextPosition caret) {
             breakpoints_.toggle(editor.shown(), caret.line);
           }));
  menu.add("breakpointCondition", {"Give the Breakpoint &a Condition…", {{"Ctrl+Shift+F9"}}},
           atCaret([this](DocumentEditor& editor, TextPosition caret) {
             bar_->open(editor, caret.line);
           }));
  menu.add("clearBreakpoints", {"Re&move All Breakpoints"}, [this] { breakpoints_.clear(); });
  commands_.section("Warp", 4, this)
      .add("whereSetAtCaret", {"&Where Was the Value at the Caret Set?", {{"Ctrl+J"}}},
           atCaret([this](const DocumentEditor& editor, TextPosition caret) {
             QString expression = expressionIn(editor, caret);
             if (expression.isEmpty() && caret.column > 1)
               expression = expressionIn(editor, {caret.line, caret.column - 1});
             if (debugger_.view() == nullptr || expression.isEmpty()) {
               workbench_.notify("First step to a line, and put the caret on a variable.");
             } else {
               debugger_.move({.kind = DebugMove::Kind::ToOrigin, .expression = expression});
             }
           }));
}

}  // namespace kernelpad::ui
