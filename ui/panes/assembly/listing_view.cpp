#include "ui/panes/assembly/listing_view.h"

#include <QHelpEvent>
#include <QRegularExpression>
#include <QToolTip>

#include "core/assembly/opcodes.h"
#include "ui/kit/plain_label.h"
#include "ui/views/heat_bar.h"

namespace kernelpad::ui {
namespace {

using Listed = ComparedLine::Change;

/// A Scintilla style's number is its index here.
constexpr Colour kInks[] = {Colour::Text,    Colour::Muted,  Colour::Keyword,
                            Colour::Builtin, Colour::Number, Colour::Preprocessor,
                            Colour::Warning, Colour::Good,   Colour::Bad};

// Scintilla's markers.
constexpr int kLinked = 0;
constexpr int kLocal = 1;
constexpr int kAdded = 2;
constexpr int kRemoved = 3;

constexpr int kHeatMargin = 2;

char styleOf(Colour ink) {
  return static_cast<char>(std::ranges::find(kInks, ink) - std::begin(kInks));
}

/// A style for each byte. Assembly is ASCII, but for a name that was made readable.
QByteArray stylesOf(const ComparedLine& compared, bool local) {
  static const QRegularExpression word(
      R"((@!?%?\w+)|([$.]L_\w+)|(%[\w.]+|\b(?:U?[RP](?:\d+|[ZT])|SR_[\w.]+)\b)|(?<![\w.])(-?\d[\w.]*))");
  constexpr Colour kOfGroups[] = {Colour::Preprocessor, Colour::Preprocessor, Colour::Builtin,
                                  Colour::Number};
  const AssemblyLine& line = compared.line;
  const QString bytes = QString::fromLatin1(line.text.toUtf8());
  QByteArray styles(bytes.size() + 1, styleOf(Colour::Text));
  if (compared.change != Listed::Same)
    return styles.fill(styleOf(compared.change == Listed::Added ? Colour::Good : Colour::Bad));
  if (line.opcode.isEmpty())
    return styles.fill(styleOf(line.text.endsWith(':') ? Colour::Preprocessor : Colour::Muted));
  const auto paint = [&](qsizetype start, qsizetype length, Colour ink) {
    std::fill_n(styles.begin() + start, length, styleOf(ink));
  };
  for (const QRegularExpressionMatch& match : word.globalMatch(bytes))
    paint(match.capturedStart(), match.capturedLength(), kOfGroups[match.lastCapturedIndex() - 1]);
  paint(bytes.indexOf(' ' + line.opcode) + 1, line.opcode.size(),
        local ? Colour::Warning : Colour::Keyword);
  return styles;
}

}  // namespace

ListingView::ListingView() {
  setAccessibleName("Assembly");
  setReadOnly(true);
  SendScintilla(SCI_SETUNDOCOLLECTION, 0L);
  setMarginType(0, TextMarginRightJustified);
  setMarginWidth(1, 2 * kGrid);
  setMarginType(kHeatMargin, SymbolMarginDefaultBackgroundColor);
  setMarginMarkerMask(kHeatMargin, 0);
  markerDefine(Background, kLinked);
  markerDefine(RightTriangle, kLocal);
  markerDefine('+', kAdded);
  markerDefine('-', kRemoved);
  setMarginMarkerMask(1, 1 << kLocal | 1 << kAdded | 1 << kRemoved);
  applyLook();
  connect(this, &QsciScintilla::cursorPositionChanged, this, [this](int row) {
    const ComparedLine chosen = lines_.value(row);
    if (hasFocus() && !stale_ && chosen.change != Listed::Removed && chosen.line.sourceLine)
      emit sourceLineChosen(*chosen.line.sourceLine);
  });
}

void ListingView::applyLook() {
  resetStyles();
  TextView::applyLook();
  for (const Colour ink : kInks)
    SendScintilla(SCI_STYLESETFORE, styleOf(ink), colour(stale_ ? Colour::Muted : ink));
  setMarginWidth(0, "00000");
  fitHeatMargin();
  setMarkerBackgroundColor(colour(Colour::Selection), kLinked);
  setMarkerBackgroundColor(colour(Colour::Warning), kLocal);
  setMarkerForegroundColor(colour(Colour::Surface), kLocal);
  for (const int marker : {kAdded, kRemoved}) {
    setMarkerBackgroundColor(colour(Colour::Surface), marker);
    setMarkerForegroundColor(colour(marker == kAdded ? Colour::Good : Colour::Bad), marker);
  }
}

void ListingView::present(const QList<ComparedLine>& lines, AssemblyLanguage language, bool stale) {
  if (std::exchange(stale_, stale) != stale) applyLook();
  language_ = language;
  if (std::exchange(lines_, lines) != lines) fill();
}

void ListingView::setHeat(const QMap<qint64, Heat>& heat) {
  if (std::exchange(heat_, heat) == heat) return;
  fitHeatMargin();
  viewport()->update();
}

void ListingView::fitHeatMargin() {
  setMarginWidth(kHeatMargin, heat_.isEmpty() ? 0 : heatWidth());
}

Heat ListingView::heatAt(int row) const {
  const auto [line, change] = lines_.value(row);
  return line.offset && change != Listed::Removed ? heat_.value(*line.offset) : Heat();
}

void ListingView::paintEvent(QPaintEvent* event) {
  QsciScintilla::paintEvent(event);
  if (heat_.isEmpty()) return;
  QPainter painter(viewport());
  QRect place(marginWidth(0) + marginWidth(1), 0, marginWidth(kHeatMargin), textHeight(0));
  for (int row = firstVisibleLine(); place.top() < viewport()->height(); ++row) {
    paintHeat(painter, place, heatAt(row));
    place.translate(0, place.height());
  }
}

void ListingView::fill() {
  const QSignalBlocker quiet(this);
  const int top = firstVisibleLine();
  QStringList texts;
  QByteArray styles;
  QList<bool> local;
  for (const ComparedLine& compared : std::as_const(lines_)) {
    texts.append(compared.line.text);
    local.append(factsOf(compared.line.opcode, language_).isLocalMemory());
    styles += stylesOf(compared, local.last());
  }
  markerDeleteAll();
  clearMarginText();
  setText(texts.join('\n') + '\n');
  SendScintilla(SCI_STARTSTYLING, 0L, 0L);
  SendScintilla(SCI_SETSTYLINGEX, styles.size(), styles.constData());
  std::optional<int> previous;
  for (int row = 0; row < lines_.size(); ++row) {
    const auto& [line, change] = lines_[row];
    if (change != Listed::Same) markerAdd(row, change == Listed::Added ? kAdded : kRemoved);
    if (change == Listed::Same && local[row]) markerAdd(row, kLocal);
    if (change == Listed::Removed || !line.sourceLine ||
        std::exchange(previous, line.sourceLine) == line.sourceLine)
      continue;
    setMarginText(row, QString::number(*line.sourceLine), styleOf(Colour::Muted));
  }
  setScrollWidth(1);
  setFirstVisibleLine(top);
  sourceLine_ = 0;
}

void ListingView::markSourceLine(int line) {
  if (std::exchange(sourceLine_, line) == line) return;
  markerDeleteAll(kLinked);
  marked_.clear();
  for (int row = 0; row < lines_.size(); ++row) {
    if (lines_[row].line.sourceLine != line || lines_[row].change == Listed::Removed) continue;
    markerAdd(row, kLinked);
    marked_.append(row);
  }
  const auto inView = [this](int row) {
    return row >= firstVisibleLine() && row < firstVisibleLine() + SendScintilla(SCI_LINESONSCREEN);
  };
  if (!marked_.isEmpty() && std::ranges::none_of(marked_, inView))
    setFirstVisibleLine(std::max(0, marked_.first() - 1));
}

QString ListingView::helpFor(int row) const {
  const QString opcode = lines_.value(row).line.opcode;
  const OpcodeFacts facts = factsOf(opcode, language_);
  const QString meaning = facts.meaning.isEmpty()
                              ? QString()
                              : QString("%1 (%2)\n%3").arg(opcode, facts.group, facts.meaning);
  return (meaning + "\n\n" + heatAt(row).details).trimmed();
}

bool ListingView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QsciScintilla::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  // lineAt() knows nothing of the margins.
  const int row = firstVisibleLine() + help->y() / textHeight(0);
  QToolTip::showText(help->globalPos(), plainToolTip(helpFor(row)), this);
  return true;
}

}  // namespace kernelpad::ui
