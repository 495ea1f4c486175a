#include "ui/views/explanation_view.h"

#include <QScrollBar>
#include <QTextBlock>
#include <QTextList>
#include <QTextTable>

#include "core/source/lesson_markup.h"
#include "core/storage/course.h"
#include "ui/kit/theme.h"
#include "ui/views/text_insets.h"

namespace kernelpad::ui {
namespace {

/// Characters for private use. Markdown passes them by, and insets then take their places. The
/// first is for the first inset, and so on.
constexpr char16_t kFirstInsetMark = 0xE000;
constexpr qsizetype kMostInsets = 0x1000;
/// Stands for each pair of underscores in a word such as __shared__, which Markdown would stress.
constexpr QChar kUnderscoresMark(0xF000);
constexpr qsizetype kMostFigures = 32;

struct MarkedInset {
  Inset inset;
  /// Of a task's box.
  std::optional<qsizetype> task;
  bool captioned = false;
};

/// Markdown in which marks stand for what Qt cannot draw.
class MarkedText {
 public:
  MarkedText(QString text, const Explanation& source, const QFont& font)
      : source_(source), font_(font) {
    static const QRegularExpression marks("[\uE000-\uF000]");
    text.replace(marks, "\uFFFD");
    for (qsizetype task = std::min(source.tasks.size(), kMostInsets) - 1; task >= 0; --task) {
      const qsizetype offset = source.tasks[task].offset;
      const qsizetype space = text.mid(offset + LessonTask::kBoxLength, 1) == " " ? 1 : 0;
      // Emphasis can start only after a space, which is taken out again later.
      text.replace(offset, LessonTask::kBoxLength + space,
                   mark({boxInset(source.ticked.value(task), font), task}) + ' ');
    }
    qsizetype done = 0;
    for (auto matches = insetPattern().globalMatch(text); matches.hasNext();) {
      const QRegularExpressionMatch match = matches.next();
      markdown += text.mid(done, match.capturedStart() - done) + replacement(match);
      done = match.capturedEnd();
    }
    markdown += text.mid(done);
    static const QRegularExpression keyword(R"(\b__([a-z]\w{0,40})__\b)");
    markdown.replace(keyword, kUnderscoresMark + QString("\\1") + kUnderscoresMark);
  }

  QString markdown;
  QList<MarkedInset> insets;

 private:
  QString mark(const MarkedInset& inset) {
    insets.append(inset);
    return QChar(static_cast<char16_t>(kFirstInsetMark + insets.size() - 1));
  }

  static QString asCode(const QString& text) { return '`' + text.simplified().remove('`') + '`'; }

  QString replacement(const QRegularExpressionMatch& match) {
    if (insets.size() >= kMostInsets) return match.captured();
    if (const QString file = match.captured("file"); !file.isNull()) {
      const QString caption = match.captured("caption").simplified();
      const Result<Inset> figure = readOwnFigure(file);
      if (!figure) return asCode(figure.error().message) + ' ' + caption;
      return "\n\n" + mark({*figure, {}, !caption.isEmpty()}) + "\n\n" + caption + "\n\n";
    }
    const bool ownLine = !match.captured("line").isNull();
    const QString tex = match.captured(ownLine ? "line" : "tex");
    if (tex.isNull()) return match.captured();
    const std::optional<Inset> formula = formulaInset(tex, font_, ownLine);
    if (!formula) return asCode(match.captured());
    return ownLine ? "\n\n" + mark({*formula}) + "\n\n" : mark({*formula});
  }

  Result<Inset> readOwnFigure(const QString& file) {
    if (++figures_ > kMostFigures)
      return usageProblem(QString("Only the first %1 figures are shown.").arg(kMostFigures));
    const Result<QByteArray> bytes = readFigure(file, source_.folder, source_.courseFolder);
    KERNELPAD_TRY(bytes);
    return figureInset(file, *bytes);
  }

  const Explanation& source_;
  QFont font_;
  qsizetype figures_ = 0;
};

void styleExplanation(QTextDocument& document) {
  const auto isCode = [](const QTextBlock& block) {
    return block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
  };
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    QTextCursor cursor(block);
    QTextBlockFormat spacing = block.blockFormat();
    const bool tight = cursor.currentTable() != nullptr || (isCode(block) && isCode(block.next()));
    // A share of the height would leave a gap below each figure.
    spacing.setLineHeight(isCode(block) ? 0 : 3, QTextBlockFormat::LineDistanceHeight);

    spacing.setBottomMargin(tight ? 0 : kGrid);
    spacing.setNonBreakableLines(false);
    cursor.setBlockFormat(spacing);
  }
  for (QTextFrame* frame : document.rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (table == nullptr) continue;
    QTextTableFormat format = table->format();
    format.setBorder(1);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setBorderBrush(colour(Colour::Separator));
    format.setCellPadding(kGrid / 2.0);
    format.setBottomMargin(kGrid);
    table->setFormat(format);
  }
}

/// `cursor` has its mark selected.
void placeInset(QTextCursor cursor, const MarkedInset& marked, TextInsets& insets) {
  QTextCharFormat format = cursor.charFormat();
  if (marked.task) {
    format.setAnchor(true);
    format.setAnchorHref("task:" + QString::number(*marked.task));
    // The box takes the place of the bullet, and of the space after itself.
    if (QTextList* list = cursor.currentList()) list->remove(cursor.block());
    if (cursor.document()->characterAt(cursor.position()) == ' ')
      cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
  }
  QTextBlockFormat paragraph = cursor.blockFormat();
  if (marked.task) {
    paragraph.setIndent(0);
    paragraph.setLeftMargin(marked.inset.size.width());
    paragraph.setTextIndent(-marked.inset.size.width());
  }
  if (!marked.inset.baseline) paragraph.setAlignment(Qt::AlignHCenter);
  if (marked.captioned) paragraph.setBottomMargin(0);
  cursor.setBlockFormat(paragraph);
  cursor.insertText(QString(QChar::ObjectReplacementCharacter), insets.add(marked.inset, format));
  if (!marked.captioned || !cursor.movePosition(QTextCursor::NextBlock)) return;
  cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
  QTextBlockFormat centred;
  centred.setAlignment(Qt::AlignHCenter);
  cursor.mergeBlockFormat(centred);
  QTextCharFormat muted;
  muted.setForeground(colour(Colour::Muted));
  cursor.mergeCharFormat(muted);
}

}  // namespace

ExplanationView::ExplanationView(const QString& accessibleName)
    : MarkdownView(accessibleName), insets_(new TextInsets(*document())) {
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
    const qsizetype task = link.path().toLongLong();
    if (link.scheme() == "task" && task >= 0 && task < shown_.tasks.size()) emit boxClicked(task);
  });
}

void ExplanationView::explain(const Explanation& explanation) {
  const Explanation before = std::exchange(shown_, explanation);
  if (before != explanation && before.markdown == explanation.markdown) layOut();
  present(explanation.markdown);
  if (before.markdown.section('\n', 0, 0) != explanation.markdown.section('\n', 0, 0))
    verticalScrollBar()->setValue(0);
}

void ExplanationView::showLastSection() {
  QTextBlock block = document()->lastBlock();
  while (block.previous().isValid() && block.blockFormat().headingLevel() == 0)
    block = block.previous();
  verticalScrollBar()->setValue(
      qRound(document()->documentLayout()->blockBoundingRect(block).top()) - kGrid);
}

void ExplanationView::fill(const QString& markdown) {
  const MarkedText marked(markdown, shown_, textFont(TextSize::Body));
  insets_->clear();
  MarkdownView::fill(marked.markdown);
  styleExplanation(*document());
  // From the end, so that the other positions hold.
  const QString text = document()->toRawText();
  for (auto at = static_cast<int>(text.size()) - 1; at >= 0; --at) {
    const qsizetype number = text[at].unicode() - kFirstInsetMark;
    const bool isInset = number >= 0 && number < marked.insets.size();
    if (!isInset && text[at] != kUnderscoresMark) continue;
    QTextCursor cursor(document());
    cursor.setPosition(at);
    cursor.setPosition(at + 1, QTextCursor::KeepAnchor);
    if (isInset) {
      placeInset(cursor, marked.insets[number], *insets_);
    } else {
      cursor.insertText("__", cursor.charFormat());
    }
  }
}

}  // namespace kernelpad::ui
