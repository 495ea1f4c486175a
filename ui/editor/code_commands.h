#pragma once

#include <QPointer>

#include "ui/editor/language_service.h"
#include "ui/editor/name_bar.h"
#include "ui/editor/split_view.h"

namespace kernelpad::ui {

/// The commands that need to understand the code: definitions, references, rename and formatting.
/// None changes a text that has been edited since it was asked about.
class CodeCommands : public QObject, private WindowPart {
 public:
  /// It becomes a child of `split`. `active` gives the editor that has or last had the focus.
  CodeCommands(Context& context, SplitView& split, std::function<DocumentEditor&()> active);

  /// For the caller to place.
  QWidget* bar() const { return bar_; }
  void goToDefinition();

 private:
  CodeQuestion questionAtCaret() const;
  /// Gives what to do with an answer, which is dropped if another question has come since.
  NameAnswer onAnswer(const std::function<void(const FoundName&)>& take);
  void tell(const Problem& problem);
  void goTo(const NamePlace& place);
  void goBack();
  void findReferences();
  void startRename();
  void rename(const QString& newName);
  Result<void> writeName(const FoundName& found, const QString& newName);
  void format();

  Documents& documents_ = context_.get<Documents>();
  LanguageService& language_ = context_.get<LanguageService>();
  SplitView& split_;
  std::function<DocumentEditor&()> active_;
  NameBar* bar_ = new NameBar;
  /// Where each jump came from.
  QList<NamePlace> trail_;
  /// Set while the bar asks for a new name.
  std::optional<CodeQuestion> renamed_;
  int questions_ = 0;
};

}  // namespace kernelpad::ui
