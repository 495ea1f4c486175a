#include "core/language/formatting.h"

#include <QDir>

#include "core/language/clang_tools.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

bool hasOwnStyle(const QString& name) {
  if (QFileInfo(name).isRelative()) return false;
  QDir folder = QFileInfo(name).dir();
  do {
    if (folder.exists(".clang-format") || folder.exists("_clang-format")) return true;
  } while (folder.cdUp());
  return false;
}

/// It changes nothing but spaces and line ends, and leaves a lesson's text as it is.
QString plainStyle(const FormatRequest& request) {
  return QString(
             "{BasedOnStyle: Google, ColumnLimit: 100, IndentWidth: %1, TabWidth: %1, UseTab: %2, "
             "SortIncludes: Never, IncludeBlocks: Preserve, SortUsingDeclarations: false, "
             "ReflowComments: false, FixNamespaceComments: false, BreakStringLiterals: false}")
      .arg(request.indentation)
      .arg(request.tabs ? "ForIndentation" : "Never");
}

}  // namespace

MaskedText::MaskedText(const QByteArray& text) {
  while (text.contains(mark_)) mark_ += QByteArray::number(qHash(mark_) % 10);
  QByteArrayList lines = text.split('\n');
  bool continued = false;
  for (QByteArray& line : lines) {
    if (!continued && !line.trimmed().startsWith("//>")) continue;
    // To C++, the line after a backslash is part of the comment.
    continued = line.endsWith('\\');
    lines_.append(std::exchange(line, "// " + mark_ + QByteArray::number(lines_.size())));
  }
  masked_ = lines.join('\n');
}

std::optional<QByteArray> MaskedText::restored(const QByteArray& formatted) const {
  QByteArrayList lines = formatted.split('\n');
  qsizetype next = 0;
  for (QByteArray& line : lines) {
    if (!line.contains(mark_)) continue;
    if (next == lines_.size() ||
        line.simplified().replace(' ', "") != "//" + mark_ + QByteArray::number(next))
      return std::nullopt;
    line = lines_[next++];
  }
  return next == lines_.size() ? std::optional(lines.join('\n')) : std::nullopt;
}

void formatCode(const FormatRequest& request, QObject& owner,
                const std::function<void(const Result<QByteArray>&)>& done) {
  const Result<QString> program = findClangTool(ClangTool::Format);
  if (!program) {
    done(tl::unexpected(program.error()));
    return;
  }
  // The suffix chooses the language, and a .clang-format-ignore goes by the name.
  QStringList arguments{"--assume-filename=" + QFileInfo(request.name).absoluteFilePath() + ".cu",
                        "--style=" + (hasOwnStyle(request.name) ? "file" : plainStyle(request))};
  if (request.lines)
    arguments << QString("--lines=%1:%2").arg(request.lines->first).arg(request.lines->second);
  const MaskedText text(request.text);
  runClangTool(*program, arguments, text.masked(), owner, [=](const Result<QByteArray>& output) {
    done(output.and_then([&](const QByteArray& formatted) -> Result<QByteArray> {
      // It prints nothing for a file that it is told to ignore.
      if (formatted.trimmed().isEmpty()) return request.text;
      const auto whole = text.restored(withPlainLineEnds(QString::fromUtf8(formatted)).toUtf8());
      if (!whole)
        return codeProblem("The text was left as it is: this style would move a //> line.");
      return *whole;
    }));
  });
}

}  // namespace kernelpad
