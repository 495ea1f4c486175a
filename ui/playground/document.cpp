#include "ui/playground/document.h"

#include <QFileInfo>

#include "core/report/phrases.h"

namespace kernelpad::ui {

Document::Document(QString name, const TextFile& file)
    : CodeEditor(file.text), name_(std::move(name)), form_(file.form) {
  connect(this, &QsciScintilla::textChanged, this, [this] {
    ++revision_;
    emit edited();
  });
}

QString Document::title() const { return QFileInfo(name_).fileName(); }

bool Document::hasFile() const { return QFileInfo(name_).isAbsolute(); }

Result<void> Document::saveAs(const QString& path) {
  KERNELPAD_TRY(writeTextFile(path, {text(), form_}));
  form_.damaged = false;
  setModified(false);
  const QString before = std::exchange(name_, QFileInfo(path).absoluteFilePath());
  if (before != name_) emit renamed();
  return {};
}

void Document::setCompilation(const Compilation& compilation, const DeviceInfo& device) {
  compilation_ = compilation;
  compiledRevision_ = revision_;
  if (compilation.ok() || !compilation.kernels.isEmpty()) kernels_ = compilation.kernels;
  if (compilation.ok() && !compilation.launchesPending) {
    launches_ = occupanciesOf(compilation, device);
    launchesRevision_ = revision_;
  }
  showProblems();
}

bool Document::resultIsCurrent() const {
  return result_ && resultText_.revision == revision_ && !(run_ && run_->variants.isEmpty());
}

void Document::setRun(const RunResult& run, const Snapshot& text) {
  run_ = run;
  if (!run.variants.isEmpty()) {
    result_ = run;
    resultText_ = text;
  }
  showProblems();
}

QList<Diagnostic> Document::problems() const {
  if (!compilation_) return {};
  QList<Diagnostic> all = compilation_->diagnostics;
  if (const std::optional<Problem>& problem = compilation_->problem) {
    all.append({.message = problem->message, .file = name_, .hint = problem->remedy});
  }
  if (!resultIsCurrent()) return all;
  const auto add = [&](const Diagnostic& diagnostic) {
    if (!all.contains(diagnostic)) all.append(diagnostic);  // variants often share a fault
  };
  for (const VariantResult& variant : result_->variants) {
    for (const Fault& fault : variant.faults) {
      add(phrases::asDiagnostic(fault, name_));
      if (!fault.otherLine || fault.otherLine == fault.line) continue;
      add({Diagnostic::Severity::Note,
           QString("the other %1 on line %2")
               .arg(fault.kind == Fault::Kind::Barrier ? "side of the barrier fault"
                                                       : "access of the race")
               .arg(fault.line.value_or(0)),
           name_, fault.otherLine});
    }
  }
  return all;
}

void Document::showProblems() {
  // After an edit the positions are those of other text, and the marks that moved with it are
  // truer.
  if (compilationIsCurrent()) {
    QList<Diagnostic> own = problems();
    own.removeIf([this](const Diagnostic& diagnostic) { return diagnostic.file != name_; });
    setDiagnostics(own);
  }
  emit outcomeChanged();
}

}  // namespace kernelpad::ui
