#include "ui/pages/help/manual.h"

#include <QMenuBar>
#include <QRegularExpression>

#include "core/base/files.h"
#include "ui/kit/registry.h"

namespace kernelpad::ui::manual {
namespace {

struct Section {
  QString heading;
  QString text;
};

QList<Section> sectionsOf(const QString& markdown) {
  QList<Section> sections{{}};
  bool inCode = false;
  for (const QString& line : markdown.split('\n')) {
    if (line.startsWith("```")) inCode = !inCode;
    if (!inCode && line.startsWith('#')) sections.append({line.section(' ', 1)});
    sections.last().text += line + ' ';
  }
  return sections;
}

QString keyRowsOf(const QMenu& menu, const QString& title) {
  QString rows;
  for (QAction* action : menu.actions()) {
    if (const QMenu* submenu = QMenu::menuInAction(action)) rows += keyRowsOf(*submenu, title);
    QStringList keys;
    for (const QKeySequence& key : action->shortcuts()) {
      if (!key.isEmpty()) keys.append('`' + key.toString(QKeySequence::NativeText) + '`');
    }
    if (!keys.isEmpty())
      rows += "| " + title + " | " + withoutMnemonic(action->text()) + " | " + keys.join(" or ") +
              " |\n";
  }
  return rows;
}

}  // namespace

QList<Topic> topics() {
  static const QRegularExpression row(R"(^\| \[(.+?)\]\((docs/[\w-]+\.md)\))",
                                      QRegularExpression::MultilineOption);
  QList<Topic> all{{"Overview", kFrontPage}};
  for (const QRegularExpressionMatch& match : row.globalMatch(markdownOf(kFrontPage)))
    all.append({match.captured(1), match.captured(2)});
  return all;
}

QString markdownOf(const QString& page) {
  constexpr qint64 kMostPageBytes = 1 << 20;
  const QString text = readFile(":/manual/" + page, kMostPageBytes).value_or(QByteArray());
  // A licence is plain text.
  return text.isEmpty() || page.endsWith(".md") ? text : "```\n" + text + "```";
}

QString anchorOf(const QString& heading) {
  static const QRegularExpression punctuation(R"([^\w -])");
  return heading.toLower().remove(punctuation).replace(' ', '-');
}

QString searchResults(const QString& words) {
  const QStringList wanted = words.simplified().split(' ');
  const auto hasAll = [&](const QString& text) {
    return std::ranges::all_of(
        wanted, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
  };
  // A section that is named for the words comes before one that only mentions them.
  QString named;
  QString others;
  for (const Topic& topic : topics()) {
    for (const Section& section : sectionsOf(markdownOf(topic.page))) {
      if (!hasAll(section.text)) continue;
      const QString title =
          section.heading == topic.title ? topic.title : topic.title + ": " + section.heading;
      (hasAll(section.heading) ? named : others) +=
          "- [" + title + "](" + topic.page + '#' + anchorOf(section.heading) + ")\n";
    }
  }
  const QString found = named + others;
  return "# Search\n\n" + (found.isEmpty() ? "No section has all of these words." : found);
}

QString keysOf(const QMenuBar& menus) {
  QString text =
      "# Keys\n\nThese are the keys of the menus. There are more in the "
      "[Buffers pane](docs/buffers.md), the [Warps pane](docs/debugging.md#the-warps-pane) and the "
      "[Monitor](docs/monitor.md), and [while presenting](docs/teaching.md#presenting).\n\n"
      "| Menu | Command | Key |\n|---|---|---|\n";
  for (QAction* title : menus.actions())
    text += keyRowsOf(*QMenu::menuInAction(title), withoutMnemonic(title->text()));
  return text;
}

}  // namespace kernelpad::ui::manual
