#include "ui/editor/split_view.h"

#include <QTabBar>

#include "ui/editor/language_service.h"
#include "ui/kit/icons.h"

namespace kernelpad::ui {

SplitView::SplitView(Context& context, DocumentTabs& tabs)
    : WindowPart(context),
      tabs_(tabs),
      toggle_(commands_.section("View", 2, this)
                  .add("splitView",
                       {.text = "&Split the Editor", .keys = {{"Ctrl+\\"}}, .checkable = true})) {
  auto* head = new QWidget;
  QHBoxLayout* row = addRow(*head, {kGrid / 2, 0, kGrid / 2, 0}, kGrid);
  files_ = addChooser(*row, "File in the second view", "Any open file. The tabs decide what runs.");
  files_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  files_->setMinimumContentsLength(8);
  row->setStretch(0, 1);
  auto* closer = named("Close the second view", new QToolButton);
  closer->setIcon(icon("close"));
  closer->setToolTip(closer->accessibleName());
  row->addWidget(closer);
  addColumn(*this)->addWidget(head);
  hide();

  connect(closer, &QToolButton::clicked, this, &SplitView::dismiss);
  connect(toggle_, &QAction::triggered, this, [this](bool on) {
    workbench_.show("Playground");
    if (on) {
      open(documents_.current());
    } else {
      dismiss();
    }
  });
  connect(files_, &QComboBox::activated, this,
          [this](int index) { open(*documents_.all()[index]); });
  connect(tabs.tabBar(), &QTabBar::tabMoved, this, &SplitView::listFiles, Qt::QueuedConnection);
  connect(&documents_, &Documents::opened, this, [this](const Document* document) {
    connect(document, &Document::savingStateChanged, this, &SplitView::listFiles);
    listFiles();
  });
  connect(&documents_, &Documents::closed, this, [this](const Document* document) {
    if (editor_ != nullptr && &editor_->shown() == document) dismiss();
    listFiles();
  });
}

void SplitView::listFiles() {
  files_->clear();
  if (editor_ == nullptr) return;
  for (const Document* document : documents_.all())
    files_->addItem(document->title() + (document->hasUnsavedText() ? " •" : ""));
  files_->setCurrentIndex(static_cast<int>(documents_.all().indexOf(&editor_->shown())));
}

void SplitView::open(Document& document) {
  if (editor_ == nullptr || &editor_->shown() != &document) {
    // It may be the one whose click has led here.
    if (editor_ != nullptr) {
      editor_->hide();
      editor_->deleteLater();
    }
    const DocumentEditor& first = *tabs_.editorOf(document);
    editor_ = new DocumentEditor(first, context_.get<LanguageService>());
    static_cast<QVBoxLayout*>(layout())->addWidget(editor_, 1);
    editor_->show();
    connect(editor_, &CodeEditor::pasteRefused, &workbench_, &Workbench::notify);
    editor_->moveCaretTo(first.caret());
    editor_->setFirstVisibleLine(first.firstVisibleLine());
    if (onOpened) onOpened(*editor_);
  }
  listFiles();
  toggle_->setChecked(true);
  show();
  giveFocusTo(*editor_);
}

void SplitView::dismiss() {
  if (editor_ != nullptr && isAncestorOf(window()->focusWidget())) tabs_.editor()->setFocus();
  documents_.setSecondCaret({});
  hide();
  toggle_->setChecked(false);
  if (editor_ != nullptr) std::exchange(editor_, nullptr)->deleteLater();
}

}  // namespace kernelpad::ui
