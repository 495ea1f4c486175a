#include <QHeaderView>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenuBar>
#include <QScrollBar>

#include "ui/kit/commands.h"
#include "ui/kit/controls.h"
#include "ui/kit/icons.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/workbench.h"
#include "ui/pages/help/manual.h"
#include "ui/pages/help/manual_view.h"

namespace kernelpad::ui {
namespace {

/// These two pages are written as they are shown.
constexpr const char* kKeysPage = "keys";
constexpr const char* kSearchPage = "search";

/// The manual, beside a list of its topics.
class HelpPage : public QWidget {
 public:
  explicit HelpPage(Context& context)
      : window_(context.window()), workbench_(context.get<Workbench>()) {
    setAccessibleName("Help page");
    addCommands(context.get<Commands>());
    QHBoxLayout* bar = addBar(*this);
    search_->setFixedHeight(addButton(*bar, back_)->sizeHint().height());
    search_->setAccessibleName("Search the manual");
    search_->setPlaceholderText("Search the manual");
    search_->setClearButtonEnabled(true);
    search_->setMaximumWidth(40 * kGrid);
    bar->addWidget(search_, 1);
    bar->addStretch();
    list_->horizontalHeader()->hide();
    list_->setFixedWidth(22 * kGrid);
    auto* columns = new QHBoxLayout;
    columns->addWidget(list_);
    columns->addWidget(separator(Qt::Vertical));
    columns->addWidget(view_, 1);
    static_cast<QBoxLayout*>(layout())->addLayout(columns, 1);

    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
      const QList<qint64> rows = list_->selectedKeys();
      if (!rows.isEmpty() && topics_[rows.first()].page != page_) go(topics_[rows.first()].page);
    });
    connect(view_, &QTextBrowser::anchorClicked, this, &HelpPage::follow);
    connect(search_, &QLineEdit::textEdited, this, [this](const QString& words) {
      if (!words.trimmed().isEmpty()) {
        go(kSearchPage);
      } else if (page_ == kSearchPage) {
        goBack();
      }
    });
    connect(search_, &QLineEdit::returnPressed, view_, qOverload<>(&QWidget::setFocus));
  }

 protected:
  /// Nothing is read before this, so the manual costs the window's start nothing.
  void showEvent(QShowEvent* /*event*/) override {
    view_->setFocus();
    if (!topics_.isEmpty()) return;
    topics_ = manual::topics();
    topics_.append(manual::Topic{"Keys", kKeysPage});
    QList<Row> rows;
    for (const manual::Topic& topic : std::as_const(topics_))
      rows.append({{.text = topic.title, .key = rows.size()}});
    list_->setContents({{"Topic", Column::Kind::Stretch}}, rows);
    present(manual::kFrontPage);
  }

 private:
  struct Visit {
    QString page;
    int scrolled = 0;
  };

  void addCommands(Commands& commands) {
    const MenuSection section = commands.section("Help", 1, this);
    const auto add = [&](const QString& id, const Command& command, const QString& page) {
      section.add(id, command, [this, page] {
        workbench_.show("Manual");
        go(page);
        view_->setFocus();
      });
    };
    add("showOverview", {"Overview of the &Manual"}, manual::kFrontPage);
    add("showTutorial", {"&Tutorial"}, "docs/tutorial.md");
    add("showLineReference", {"//> &Lines"}, "docs/kernel-files.md");
    add("showKeys", {"&Keys"}, kKeysPage);
    add("showGlossary", {"&Glossary"}, "docs/glossary.md");
    back_ = section.add("backInManual",
                        {"Go &Back in the Manual", {{"Alt+Left"}}, "Back", {}, icon("back")},
                        [this] { goBack(); });
    back_->setEnabled(false);
  }

  void follow(const QUrl& link) {
    const QUrl target = QUrl(page_).resolved(link);
    if (!target.isRelative() || manual::markdownOf(target.path()).isEmpty()) {
      workbench_.notify(link.toString() + " is not part of the manual.");
      return;
    }
    // A link within one page can be gone back from too.
    if (target.path() == page_) remember();
    go(target.path());
    if (target.hasFragment()) view_->scrollToHeading(target.fragment());
  }

  void remember() { past_.append({page_, view_->verticalScrollBar()->value()}); }

  void go(const QString& page) {
    if (page != page_ && !page_.isEmpty()) remember();
    present(page);
  }

  void goBack() {
    if (past_.isEmpty()) return;
    const Visit visit = past_.takeLast();
    workbench_.show("Manual");
    present(visit.page);
    view_->verticalScrollBar()->setValue(visit.scrolled);
  }

  void present(const QString& page) {
    page_ = page;
    view_->showPage(page, markdownOf(page));
    back_->setEnabled(!past_.isEmpty());
    const auto row = std::ranges::find(topics_, page, &manual::Topic::page) - topics_.begin();
    list_->setCurrentIndex(list_->model()->index(static_cast<int>(row), 0));
    list_->selectKeys({row});
  }

  QString markdownOf(const QString& page) const {
    if (page == kKeysPage) return manual::keysOf(*window_.menuBar());
    return page == kSearchPage ? manual::searchResults(search_->text()) : manual::markdownOf(page);
  }

  QMainWindow& window_;
  Workbench& workbench_;
  Table* list_ = new Table("Topics", Table::Height::Scrolls);
  QLineEdit* search_ = new QLineEdit;
  ManualView* view_ = new ManualView;
  QAction* back_ = nullptr;
  QList<manual::Topic> topics_;
  QString page_;
  QList<Visit> past_;
};

const Registration<HelpPage> kHelpPage(PageInfo{"Ma&nual", 100, "F1", "help"});

}  // namespace
}  // namespace kernelpad::ui
