#include "ui/editor/editor_area.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>

#include "ui/editor/assistant.h"
#include "ui/kit/controls.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {

EditorArea::EditorArea(const Actions& actions)
    : tabs_(new DocumentTabs),
      find_(new FindBar),
      conflict_(new PlainLabel({}, Colour::Warning)),
      conflictBar_(makeConflictBar()) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(tabs_, 1);
  layout->addWidget(conflictBar_);
  layout->addWidget(find_);
  conflictBar_->hide();
  connect(tabs_, &DocumentTabs::currentDocumentChanged, this, [this](Document* document) {
    find_->setEditor(document);
    connect(document, &Document::savingStateChanged, this, &EditorArea::showConflict,
            Qt::UniqueConnection);
    showConflict();
  });
  connectFileActions(actions);
  connectEditActions(actions);
}

QWidget* EditorArea::makeConflictBar() {
  auto* bar = new QWidget;
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
  conflict_->setAccessibleName("Conflict");
  conflict_->setWordWrap(true);
  row->addWidget(conflict_, 1);
  const auto offer = [&](const QString& text, const auto& choose) {
    auto* button = new QPushButton(text);
    button->setAccessibleName(text);
    row->addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, choose] {
      choose(*tabs_->current());
      tabs_->current()->setFocus();
    });
  };
  offer("Reload", [this](Document& document) {
    if (const Result<void> reloaded = document.reload(); !reloaded) tell(this, reloaded.error());
  });
  offer("Keep mine", [](Document& document) { document.keepOwnText(); });
  return bar;
}

void EditorArea::showConflict() {
  const Document* document = tabs_->current();
  if (document == nullptr) return;
  const bool gone = document->onDisk() == Document::OnDisk::Gone;
  conflict_->setText(document->title() + (gone ? " is no longer on disk."
                                               : " was changed both here and by another program."));
  conflictBar_->findChild<QPushButton*>()->setHidden(gone);
  conflictBar_->setHidden(document->onDisk() == Document::OnDisk::Same);
}

void EditorArea::listRecentFiles(QMenu& menu) {
  menu.clear();
  const QStringList paths = DocumentTabs::recentFiles();
  for (const QString& path : paths)
    menu.addAction(QString(path).replace('&', "&&"), this, [this, path] { tabs_->open(path); });
  menu.addSeparator();
  menu.addAction("Clear the List", &DocumentTabs::forgetRecentFiles)->setEnabled(!paths.isEmpty());
}

void EditorArea::connectFileActions(const Actions& actions) {
  connect(actions.newFile, &QAction::triggered, tabs_, &DocumentTabs::createNew);
  connect(actions.open, &QAction::triggered, tabs_, &DocumentTabs::chooseAndOpen);
  connect(actions.recent, &QMenu::aboutToShow, this,
          [this, menu = actions.recent] { listRecentFiles(*menu); });
  connect(actions.examples, &QActionGroup::triggered, this,
          [this](const QAction* example) { tabs_->openExample(example->data().toString()); });
  connect(actions.save, &QAction::triggered, this, [this] { tabs_->save(*tabs_->current()); });
  connect(actions.saveAs, &QAction::triggered, this, [this] { tabs_->saveAs(*tabs_->current()); });
  connect(actions.closeFile, &QAction::triggered, this,
          [this] { tabs_->closeDocument(*tabs_->current()); });
}

void EditorArea::connectEditActions(const Actions& actions) {
  const auto forward = [this](QAction* action, const auto& command) {
    connect(action, &QAction::triggered, this, [this, command] {
      if (isVisible()) std::invoke(command, tabs_->current());
    });
  };
  forward(actions.undo, &QsciScintilla::undo);
  forward(actions.redo, &QsciScintilla::redo);
  forward(actions.cut, &QsciScintilla::cut);
  forward(actions.copy, &QsciScintilla::copy);
  forward(actions.paste, &QsciScintilla::paste);
  forward(actions.selectAll, [](Document* document) { document->selectAll(); });
  forward(actions.toggleComment, &CodeEditor::toggleComment);
  forward(actions.complete, [](Document* document) { document->assistant().complete(); });
  forward(actions.applyFix, [](Document* document) {
    if (const std::optional<Diagnostic> problem = document->fixableProblem())
      document->apply(problem->fix);
  });
  forward(actions.find, [this](Document*) { find_->open(false); });
  forward(actions.replace, [this](Document*) { find_->open(true); });
  forward(actions.findNext, [this](Document*) { find_->findNext(); });
  forward(actions.findPrevious, [this](Document*) { find_->findPrevious(); });
  forward(actions.toggleFold, [](Document* document) {
    // Scintilla takes a line within a block for that block.
    document->SendScintilla(QsciScintilla::SCI_TOGGLEFOLD, document->caret().line - 1);
  });
  forward(actions.foldAll, [](Document* document) {
    document->SendScintilla(QsciScintilla::SCI_FOLDALL, QsciScintilla::SC_FOLDACTION_CONTRACT);
  });
  forward(actions.unfoldAll, [](Document* document) {
    document->SendScintilla(QsciScintilla::SCI_FOLDALL, QsciScintilla::SC_FOLDACTION_EXPAND);
  });
  forward(actions.zoomIn, [](Document*) { Preferences::instance().zoomBy(1); });
  forward(actions.zoomOut, [](Document*) { Preferences::instance().zoomBy(-1); });
  forward(actions.resetZoom, [](Document*) {
    Preferences::instance().zoomBy(Preferences::defaults().fontSize - preferences().fontSize);
  });
}

}  // namespace kernelpad::ui
