#pragma once

#include <QList>
#include <QString>

class QMenuBar;

/// The manual's pages, which are built into the program. A page is named by its path in the source,
/// such as "docs/checks.md".
namespace kernelpad::ui::manual {

constexpr const char* kFrontPage = "README.md";

struct Topic {
  QString title;
  QString page;
};

/// The front page, and the pages that its table lists.
QList<Topic> topics();
/// Empty if there is no such page.
QString markdownOf(const QString& page);
/// What a link puts after the # to reach a heading, by GitHub's rule.
QString anchorOf(const QString& heading);

/// Markdown that links to each section that has all of these words.
QString searchResults(const QString& words);
/// Markdown that lists every command of these menus that has a key.
QString keysOf(const QMenuBar& menus);

}  // namespace kernelpad::ui::manual
