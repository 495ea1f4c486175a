#include "ui/editor/code_commands.h"

#include "core/base/units.h"
#include "core/language/formatting.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {

CodeCommands::CodeCommands(Context& context, SplitView& split,
                           std::function<DocumentEditor&()> active)
    : QObject(&split), WindowPart(context), split_(split), active_(std::move(active)) {
  commands_.section("Edit", 4, this).addMenu("Code", "Co&de");
  const auto add = [this](int section, const char* id, const Command& command,
                          void (CodeCommands::*carryOut)()) {
    commands_.section("Code", section, this).add(id, command, [this, carryOut] {
      if (active_().isVisible()) (this->*carryOut)();
    });
  };
  add(1, "goToDefinition", {"Go to &Definition", {{"F2"}}}, &CodeCommands::goToDefinition);
  add(1, "goBack", {"Go &Back", {{"Shift+F2"}}}, &CodeCommands::goBack);
  add(1, "findReferences", {"Find Re&ferences", {{"Ctrl+U"}}}, &CodeCommands::findReferences);
  add(2, "rename", {"&Rename…", {{"Ctrl+Shift+R"}}}, &CodeCommands::startRename);
  add(2, "format", {"For&mat", {{"Ctrl+Shift+I"}}}, &CodeCommands::format);
  connect(bar_, &NameBar::placeChosen, this, &CodeCommands::goTo);
  connect(bar_, &NameBar::nameGiven, this, &CodeCommands::rename);
  connect(bar_, &NameBar::dismissed, this, [this] {
    ++questions_;
    renamed_.reset();
    active_().setFocus();
  });
}

CodeQuestion CodeCommands::questionAtCaret() const {
  return language_.wideQuestion(active_().shown(), active_().caret());
}

void CodeCommands::tell(const Problem& problem) {
  const QString sentence = (problem.message + ' ' + problem.remedy).trimmed();
  if (renamed_) {
    bar_->say(sentence, Colour::Bad);
  } else {
    workbench_.notify(sentence);
  }
}

NameAnswer CodeCommands::onAnswer(const std::function<void(const FoundName&)>& take) {
  return [self = QPointer(this), asked = ++questions_, take](const Result<FoundName>& found) {
    if (!self || self->questions_ != asked) return;
    if (!found) {
      self->tell(found.error());
    } else if (found->places.isEmpty()) {
      self->tell({.message = "Nothing is known of " + found->name + " here."});
    } else {
      take(*found);
    }
  };
}

void CodeCommands::goTo(const NamePlace& place) {
  const bool inSplit = &active_() == split_.editor();
  const Result<Document*> document = documents_.openBehind(place.file);
  if (!document) {
    workbench_.notify(document.error().message);
  } else if (inSplit || language_.isLibraryHeader(place.file)) {
    // As the current tab, a library's header would be compiled by itself.
    split_.open(**document);
    // Only once it has its size can the whole name be brought into sight.
    QTimer::singleShot(0, split_.editor(), [editor = split_.editor(), place] {
      editor->moveCaretTo({place.line, place.column});
      const long start = editor->byteAt({place.line, place.column});
      editor->SendScintilla(QsciScintilla::SCI_SCROLLRANGE,
                            editor->SendScintilla(QsciScintilla::SCI_WORDENDPOSITION, start, 1L),
                            start);
    });
  } else {
    documents_.setCurrent(**document);
    documents_.reveal((*document)->name(), {place.line, place.column});
  }
}

void CodeCommands::goToDefinition() {
  bar_->dismiss();
  const CodeQuestion asked = questionAtCaret();
  const NamePlace from{asked.file.name, asked.line, asked.column};
  findDefinitions(
      language_.client(), asked, onAnswer([this, from](const FoundName& found) {
        // Someone who has moved on while clangd was reading must not be torn away.
        if (active_().shown().name() != from.file ||
            active_().caret() != TextPosition{from.line, from.column})
          return;
        constexpr qsizetype kLongestTrail = 100;
        trail_ = trail_.mid(std::max<qsizetype>(0, trail_.size() - kLongestTrail)) << from;
        if (found.places.size() == 1) {
          goTo(found.places.first());
        } else {
          bar_->list(found.name + " has " + units::counted(found.places.size(), "definition"),
                     found);
        }
      }));
}

void CodeCommands::goBack() {
  if (trail_.isEmpty()) {
    workbench_.notify("There is no place to go back to.");
    return;
  }
  const NamePlace place = trail_.takeLast();
  if (place.file == documents_.current().name()) {
    documents_.reveal(place.file, {place.line, place.column});
  } else {
    goTo(place);
  }
}

void CodeCommands::findReferences() {
  bar_->dismiss();
  findUses(language_.client(), questionAtCaret(), {}, onAnswer([this](const FoundName& found) {
             bar_->list(found.name + " is used in " + units::counted(found.places.size(), "place"),
                        found);
           }));
}

void CodeCommands::startRename() {
  bar_->dismiss();
  const CodeQuestion asked = questionAtCaret();
  const QString name = nameAskedAbout(asked);
  if (name.isEmpty()) {
    workbench_.notify("Put the caret on a name first.");
    return;
  }
  renamed_ = asked;
  bar_->askForName(name);
}

void CodeCommands::rename(const QString& newName) {
  if (!renamed_ || newName.isEmpty() || newName == nameAskedAbout(*renamed_)) {
    bar_->dismiss();
    return;
  }
  bar_->say("Searching…", Colour::Muted);
  findUses(language_.client(), *renamed_, newName,
           onAnswer([this, newName](const FoundName& found) {
             if (const Result<void> written = writeName(found, newName); !written) {
               tell(written.error());
               return;
             }
             bar_->dismiss();
             const QString files =
                 found.texts.size() > 1 ? ", in " + units::counted(found.texts.size(), "file") : "";
             workbench_.notify(("Renamed in " + units::counted(found.places.size(), "place") +
                                files + ". " + found.caveat)
                                   .trimmed());
           }));
}

Result<void> CodeCommands::writeName(const FoundName& found, const QString& newName) {
  QMap<QString, Document*> targets;
  for (const auto& [file, text] : found.texts.asKeyValueRange()) {
    if (language_.isLibraryHeader(file))
      return usageProblem(found.name + " cannot be renamed: it is a library's.");
    // Two tabs that have no file can have one name, and then it is the one that is being edited.
    const Result<Document*> document =
        file == active_().shown().name() ? &active_().shown() : documents_.openBehind(file);
    KERNELPAD_TRY(document);
    if ((*document)->utf8() != text)
      return usageProblem((*document)->title() + " has changed meanwhile, so nothing was renamed.",
                          "Start the rename again.");
    targets[file] = *document;
  }
  for (const auto& [file, document] : targets.asKeyValueRange()) {
    QList<Replacement> edits;
    for (const NamePlace& place : found.places) {
      if (place.file == file)
        edits.append(
            {place.line, place.column, static_cast<int>(found.name.toUcs4().size()), newName});
    }
    document->apply(edits);
  }
  return {};
}

void CodeCommands::format() {
  DocumentEditor& editor = active_();
  FormatRequest request{editor.shown().name(), editor.utf8(), preferences().indentation,
                        preferences().indentWithTabs};
  if (editor.hasSelectedText()) {
    const TextPosition first =
        editor.positionAt(editor.SendScintilla(QsciScintilla::SCI_GETSELECTIONSTART));
    const TextPosition last =
        editor.positionAt(editor.SendScintilla(QsciScintilla::SCI_GETSELECTIONEND) - 1);
    request.lines = {first.line, last.line};
  }
  formatCode(request, editor,
             [this, &editor, before = request.text](const Result<QByteArray>& text) {
               if (!text) {
                 workbench_.notify((text.error().message + ' ' + text.error().remedy).trimmed());
               } else if (editor.utf8() != before) {
                 workbench_.notify("The text has changed meanwhile, so it was not formatted.");
               } else if (*text == before) {
                 workbench_.notify("The text is formatted already.");
               } else {
                 editor.changeTextTo(*text);
               }
             });
}

}  // namespace kernelpad::ui
