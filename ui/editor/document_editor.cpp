#include "ui/editor/document_editor.h"

#include <QScopedValueRollback>

#include "ui/editor/assistant.h"
#include "ui/editor/language_service.h"

namespace kernelpad::ui {

DocumentEditor::DocumentEditor(Document& document)
    : CodeEditor(document.text()), document_(document) {
  // The whole text is copied, so that what is saved can never differ from what is seen.
  connect(this, &QsciScintilla::textChanged, this, [this] {
    if (copying_) return;
    const QScopedValueRollback guard(copying_, true);
    document_.setUtf8(utf8());
  });
  connect(this, &QsciScintilla::cursorPositionChanged, this,
          [this] { document_.setCaret(caret()); });

  connect(&document, &Document::edited, this, &DocumentEditor::takeText);
  connect(&document, &Document::joiningChanged, this,
          [this](bool on) { SendScintilla(on ? SCI_BEGINUNDOACTION : SCI_ENDUNDOACTION); });
  connect(&document, &Document::scrollWanted, this,
          [this](TextPosition position, std::optional<int> topLine) {
            moveCaretTo(position);
            if (topLine)
              SendScintilla(SCI_SETFIRSTVISIBLELINE,
                            SendScintilla(SCI_VISIBLEFROMDOCLINE, std::max(0, *topLine - 1)));
            document_.setCaret(caret());
          });
  connect(&document, &Document::foldWanted, this, [this](int line) {
    recolor();  // the lexer finds the folds
    if ((SendScintilla(SCI_GETFOLDLEVEL, line - 1) & SC_FOLDLEVELHEADERFLAG) != 0)
      foldLine(line - 1);
  });
  connect(&document, &Document::compiled, this, &DocumentEditor::dimHostCode);
  connect(&document, &Document::programProblemsChanged, this, &DocumentEditor::dimHostCode);
  connect(&document, &Document::marksChanged, this, &DocumentEditor::markProblems);
  connect(&document, &Document::stepLineChanged, this, &CodeEditor::markStep);
}

DocumentEditor::DocumentEditor(const DocumentEditor& first, LanguageService& language)
    : CodeEditor({}), document_(first.document_), isFirst_(false) {
  setAccessibleName("Second view");
  shareTextWith(first);
  assistWith(language);
  connect(&document_, &Document::marksChanged, viewport(), qOverload<>(&QWidget::update));
}

void DocumentEditor::assistWith(LanguageService& language) {
  assistant().useClangd(language.client(), [this, &language](TextPosition position) {
    return language.question(document_, position);
  });
  const auto takeTerms = [this] {
    const std::optional<Compilation>& compilation = document_.compilation();
    if (compilation && !compilation->terms.isEmpty()) assistant().setOwnTerms(compilation->terms);
  };
  connect(&document_, &Document::compiled, this, takeTerms);
  takeTerms();
}

void DocumentEditor::keyPressEvent(QKeyEvent* event) {
  CodeEditor::keyPressEvent(event);
  // Scintilla reports the caret only as it paints, and the next key may come before that.
  if (isFirst_) document_.setCaret(caret());
}

void DocumentEditor::takeText() {
  if (copying_) return;
  const QScopedValueRollback guard(copying_, true);
  changeTextTo(document_.utf8());
  document_.setCaret(caret());
}

void DocumentEditor::dimHostCode() {
  if (document_.runsWhole()) {
    dim({});
  } else if (document_.compilationIsCurrent() && !document_.compilation()->target.isEmpty()) {
    dim(document_.compilation()->setAside);
  }
}

void DocumentEditor::markProblems() {
  // After an edit the positions are those of other text, and the marks that moved with it are
  // truer.
  if (document_.compilationIsCurrent()) setDiagnostics(document_.marks());
}

}  // namespace kernelpad::ui
