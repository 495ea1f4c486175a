#include "core/engine/programs/program_options.h"

#include <QDir>

#include "core/source/directive_lines.h"

namespace kernelpad {

void readProgramLines(const SourceFile& file, ProgramLines& lines, QList<Diagnostic>& diagnostics) {
  CompilerOptions& options = lines.experiment.options;
  const qsizetype earlierFolders = options.includeFolders.size();
  QList<Diagnostic> ofExperiment;
  for (const DirectiveLine& line : findDirectiveLines(file, ofExperiment)) {
    const std::vector<Token> tokens = tokenize(line.text, line.offset);
    if (tokens.size() > 3 && spell(Tokens(tokens).first(3)) == "allow race in") {
      for (const Tokens name : splitAtCommas(Tokens(tokens).subspan(3)))
        lines.allowedRaces.append(spell(name));
    }
    if (tokens.size() < 2 || tokens[0].text != "options") continue;
    const SourceSpan flags = spanOf(Tokens(tokens).subspan(1));
    const auto added =
        addOptions(options, line.text.mid(flags.offset - line.offset, flags.length), flags.offset);
    if (!added) diagnostics.append(file.diagnostic(added.error().span, added.error().message));
  }
  const QDir own = QFileInfo(file.name()).absoluteDir();
  for (qsizetype at = earlierFolders; at < options.includeFolders.size(); ++at)
    options.includeFolders[at] = own.absoluteFilePath(options.includeFolders[at]);
}

}  // namespace kernelpad
