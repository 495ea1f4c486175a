#include <QDir>

#include "core/source/conditional_headings.h"
#include "core/source/debug_markers.h"
#include "core/source/device_code.h"
#include "core/source/foreign_text.h"
#include "core/source/host_call_sites.h"
#include "core/source/host_warnings.h"
#include "core/source/launch_sites.h"
#include "core/source/macro_listing.h"
#include "core/source/name_clashes.h"
#include "core/source/name_places.h"
#include "core/source/pasted_characters.h"
#include "core/source/proposal.h"
#include "core/source/submission_changes.h"
#include "core/source/submission_text.h"
#include "core/source/vocabulary.h"
#include "core/source/watch_expression.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

/// Only such a header could be a file of this machine, since the source's folder cannot exist.
bool includesFromElsewhere(const SourceFile& file) {
  return std::ranges::any_of(preprocessorLines(file.tokens()), [](const std::vector<Token>& line) {
    if (line.size() < 3 || line[1].text != "include") return false;
    const QString name = QString(spell(Tokens(line).subspan(2))).mid(1).replace('\\', '/');
    return !QDir::isRelativePath(name) || name.contains("..") || name.contains(':');
  });
}

void checkTokens(const SourceFile& file) {
  qsizetype end = 0;
  for (const Token& token : file.tokens()) {
    ensure(!token.text.empty() && token.offset >= end &&
               token.text.data() == file.text().constData() + token.offset,
           "tokens follow one another");
    ensure(viewOf(file.text()).substr(end, token.offset - end).find_first_not_of(" \t\f\v\n\\") ==
               std::string_view::npos,
           "only blanks lie between tokens");
    end = token.end();
  }
}

void checkPasted(const SourceFile& file) {
  if (const std::optional<Diagnostic> foreign = findForeignText(file)) ensureSound(*foreign, file);
  const std::optional<Diagnostic> pasted = findPastedCharacters(file);
  if (!pasted) return;
  ensureSound(*pasted, file);
  ensure(!pasted->fix.isEmpty(), "pasted characters have a fix");
  Replacement removal = pasted->fix.last();
  removal.text.clear();
  ensure(edited(file, removal).size() < file.text().size() - 1, "a fix leaves ASCII alone");
}

void checkOutline(const Source& source) {
  qsizetype end = 0;
  for (const Declaration& declaration : source.outline.declarations) {
    ensure(!declaration.tokens.empty() && declaration.tokens[0].offset >= end,
           "declarations follow one another");
    end = declaration.tokens.back().end();
  }
  for (const ScannedKernel& kernel : source.kernels) {
    ensureWithin(kernel.body, source.file);
    ensure(source.file.text().mid(kernel.nameSpan.offset, kernel.nameSpan.length) == kernel.name,
           "a kernel's name is where it is said to be");
  }
}

void checkHeadings(const Source& source) {
  if (source.kernels.isEmpty()) return;
  const ScannedKernel& kernel = source.kernels.last();
  const ConditionalHeadings headings(source.file);
  const QByteArray code = headings.codeFor(kernel, [](const auto&) { return QByteArray("code"); });
  ensure(code == "code" || code.endsWith("\n#endif\n"), "code for a heading ends its conditions");
  Splices splices;
  headings.spliceAfter(kernel, &ScannedKernel::name, splices);
  for (const auto& [offset, splice] : splices)
    ensure(offset >= kernel.body.end() && splice.first == 0, "that code only follows its kernel");
}

void checkDeviceCode(const DeviceCode& code, const Source& source) {
  const SourceFile& file = source.file;
  ensure(code.text.count('\n') == file.text().count('\n'), "device code has every line");
  for (const SourceSpan span : code.setAside) ensureWithin(span, file);
  const SourceFile left({}, code.text);
  for (const Declaration& kernel : source.outline.declarations) {
    if (kernel.tokens[0].text != "__global__" || !kernel.hostMembers.empty() ||
        mentions(kernel.tokens, {"__host__", "extern"}))
      continue;
    for (const Token& token : kernel.tokens) {
      const int line = file.lineAt(token.offset);
      const qsizetype moved = left.lineSpan(line).offset - file.lineSpan(line).offset;
      ensure(code.text.mid(token.offset + moved, std::ssize(token.text)) == token.bytes(),
             "a kernel keeps its tokens, in their columns");
    }
  }
}

void checkProposals(const SourceSet& set) {
  const Source& source = set.sources()[0];
  QList<ProposalSubject> kernels;
  for (const ScannedKernel& kernel : source.kernels)
    kernels.append(
        {{&source, &kernel}, kernel.name, kernel.templateHead.isEmpty(), kernel.parameters});
  // The product proposes lines for one kernel at a time.
  if (kernels.isEmpty()) return;
  const QStringList lines = proposeLines(set, kernels.last(), kernels);
  ensure(lines.join('\n').contains("//> launch "), "a proposal has a launch");
  for (const QString& line : lines)
    ensure(line.startsWith("//> ") && !line.contains('\n'), "a proposal has only //> lines");
}

void checkEditorHelp(const SourceSet& set, const Experiment& experiment) {
  for (const Term& term : termsOf(set, experiment)) {
    const QByteArray form = term.form.toUtf8();
    const SourceSpan argument = argumentIn(form, 1);
    ensure(argument.offset + argument.length <= form.size(), "an argument lies within its form");
  }
  const SourceFile& file = set.sources()[0].file;
  if (const std::optional<OpenCall> call = openCallAtEndOf(file.text()))
    ensureWithin({call->offset, 1}, file);
}

void checkRename(const SourceSet& set) {
  const Source& source = set.sources()[0];
  const std::optional<NameUse> use = nameAt(source.file, source.file.text().size() / 2);
  if (!use) return;
  QList<qsizetype> offsets;
  for (const Token& token : source.code) {
    if (token.bytes() == use->name) offsets.append(token.offset);
  }
  clashOf(use->name, "n", set, source, offsets);
}

void checkDebuggerHelp(const SourceFile& file) {
  const QString text = QString::fromUtf8(file.text());
  ensure(withDebugMarkers(text).count('\n') == text.count('\n'), "markers move no line");
  for (const QString& line : text.split('\n').mid(0, 8)) {
    const Result<WatchExpression> condition = parseWatchExpression(line);
    ensure(condition || !condition.error().message.isEmpty(), "a refused condition has a reason");
    ensure(line.contains(watchExpressionAt(line, line.size() / 2)),
           "a hover asks about its own line");
  }
}

void checkAsSubmission(const SourceFile& file) {
  const auto plain = plainSubmissionText(
      file.name(), QString::fromUtf8(file.text()),
      {[](const QString&, bool) { return tl::expected<QByteArray, QString>("\"own/0\""); },
       [](const QString&, bool quoted) { return quoted; }});
  const std::optional<Diagnostic> refusal =
      plain ? findStrayDirective({{file.name(), *plain}}, "own/") : plain.error();
  ensure(!refusal || !refusal->message.isEmpty(), "a refused submission has a reason");
  ensure(!changesLines(file, file) && changedConstants(file, file).isEmpty(),
         "an exercise that is handed in as it came changes no check");
}

}  // namespace

void fuzzSourcePass(const QByteArray& input) {
  std::optional<SourceFile> file;
  QList<HeaderText> headers;
  for (const QByteArray& text : input.split('\f')) {
    const std::optional<SourceFile> part = sourceFrom(text);
    if (!part || includesFromElsewhere(*part)) return;
    if (file) headers.append({QString("%1.h").arg(headers.size() + 1), part->text()});
    if (!file) file = part;
  }
  checkTokens(*file);
  checkPasted(*file);
  QList<Diagnostic> diagnostics;
  const Experiment experiment = parseExperiment(*file, diagnostics);
  const SourceSet set(*file, {}, headers);
  for (const Source& source : set.sources()) checkOutline(source);
  checkHeadings(set.sources()[0]);
  checkDeviceCode(extractDeviceCode(set, experiment, instancesLaunched(set)), set.sources()[0]);
  checkProposals(set);
  QList<HostCallSite> sites = findHostCallSites({&set});
  applyArguments(sites, {"64", "-1"});
  checkEditorHelp(set, experiment);
  checkRename(set);
  for (const Diagnostic& warning : warningsOnProgram(set))
    ensure(!warning.message.isEmpty(), "a warning says something");
  checkDebuggerHelp(*file);
  ensure(macroListingCode(set).endsWith(";\n"), "the listing of macros is a whole declaration");
  checkAsSubmission(*file);
}

}  // namespace kernelpad::fuzz
