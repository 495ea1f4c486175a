#include "ui/state/document.h"

#include <QCryptographicHash>
#include <QFileInfo>

#include "core/base/output_file.h"
#include "core/report/phrases.h"
#include "core/source/lesson_text.h"
#include "ui/editor/assistant.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {

namespace {

QByteArray digestOf(const QString& text) {
  return QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha1);
}

}  // namespace

Document::Document(QString name, const TextFile& file, QString historyKey)
    : CodeEditor(file.text),
      name_(std::move(name)),
      historyKey_(std::move(historyKey)),
      form_(file.form),
      savedDigest_(digestOf(file.text)) {
  connect(this, &QsciScintilla::modificationChanged, this, &Document::savingStateChanged);
  connect(this, &QsciScintilla::textChanged, this, [this] {
    ++revision_;
    emit edited();
  });
}

QString Document::title() const { return QFileInfo(name_).fileName(); }

bool Document::hasFile() const { return QFileInfo(name_).isAbsolute(); }

QStringList Document::includeFolders() const {
  QStringList folders = preferences().includeFolders;
  if (!courseFolder_.isEmpty()) folders.prepend(courseFolder_);
  return folders;
}

Result<void> Document::saveAs(const QString& path) {
  KERNELPAD_TRY(writeTextFile(path, {text(), form_}));
  if (isPipeOrDevice(path)) {
    return usageProblem(
        path + " is a pipe or a device. The text was sent to it, and is still unsaved.",
        "Save it under another name.");
  }
  form_.damaged = false;
  const QString before = historyKey();
  name_ = QFileInfo(path).absoluteFilePath();
  historyKey_.clear();
  markSaved(text());
  if (before != name_) emit renamed(before);
  return {};
}

void Document::markSaved(const QString& text) {
  savedDigest_ = digestOf(text);
  overwrites_ = false;
  setModified(false);
  setOnDisk(OnDisk::Same);
}

void Document::setOnDisk(OnDisk state) {
  onDisk_ = state;
  emit savingStateChanged();
}

void Document::checkDisk() {
  if (std::ranges::any_of(headers_,
                          [](const FileStamp& read) { return read != FileStamp::of(read.path); })) {
    headers_.clear();
    ++revision_;
    emit edited();
  }
  if (!hasFile()) return;
  const FileStamp now = FileStamp::of(name_);
  if (std::exchange(stamp_, now) == now) return;
  const Result<TextFile> file = readTextFile(name_);
  if (!file) {
    setOnDisk(now.exists() ? OnDisk::Changed : OnDisk::Gone);
  } else if (file->text == text() || digestOf(file->text) == savedDigest_) {
    form_ = file->form;
    file->text == text() ? markSaved(file->text) : setOnDisk(OnDisk::Same);
  } else if (isModified() || overwrites_ || !reload()) {
    setOnDisk(OnDisk::Changed);
  }
}

Result<void> Document::reload() {
  const Result<TextFile> file = readTextFile(name_);
  KERNELPAD_TRY(file);
  form_ = file->form;
  changeTextTo(file->text);
  markSaved(file->text);
  emit reloaded();
  return {};
}

void Document::keepOwnText() {
  if (const Result<TextFile> file = readTextFile(name_)) savedDigest_ = digestOf(file->text);
  overwrites_ = true;
  setOnDisk(OnDisk::Same);
}

void Document::restore(const DraftContents& draft) {
  savedDigest_ = draft.savedDigest;
  form_ = draft.file.form;
  courseFolder_ = draft.courseFolder;
  changeTextTo(draft.file.text);
  stamp_ = {};
  checkDisk();
}

void Document::setCompilation(const Compilation& compilation, const DeviceInfo& device) {
  compilation_ = compilation;
  compiledRevision_ = revision_;
  if (!compilation.target.isEmpty()) {
    headers_ = compilation.dependencies;
    dim(compilation.setAside);
  }
  if (!compilation.terms.isEmpty()) assistant().setOwnTerms(compilation.terms);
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

Document::Snapshot Document::snapshot(CompileRequest source) const {
  source.headers = compilation_->headers;
  return {revision_, source.text.split('\n'), source, *compilation_,
          source.device.simulated ? codeDigestOf(source.text) : QByteArray()};
}

std::optional<Baseline> Document::lastTryBefore(const Program& program, const DeviceInfo& device) {
  const auto differs = [&](const Program& other) {
    return other.kernels != program.kernels || other.harness != program.harness;
  };
  if (result_ && differs(result_->request.program)) {
    QList<VariantResult> quick = result_->variants;
    quick.removeIf([](const VariantResult& variant) {
      return variant.timing &&
             variant.timing->median() > 1000 * Baseline::kLongestUnaskedMilliseconds;
    });
    if (!timedVariants(result_->variants).isEmpty()) {
      lastTry_ = {
          .program = result_->request.program, .variants = timedVariants(quick), .pinned = false};
      lastTryDevice_ = result_->device.key() + result_->device.name;
    }
  }
  return lastTry_ && lastTryDevice_ == device.key() + device.name && differs(lastTry_->program)
             ? lastTry_
             : std::nullopt;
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
    for (const Fault& fault : variant.faults + variant.unmet) {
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

std::optional<Diagnostic> Document::fixableProblem() const {
  if (!compilationIsCurrent()) return std::nullopt;
  std::optional<Diagnostic> first;
  for (const Diagnostic& problem : compilation_->diagnostics) {
    if (problem.fix.isEmpty() || problem.file != name_) continue;
    if (problem.line >= caret().line) return problem;
    if (!first) first = problem;
  }
  return first;
}

void Document::setFaultsMarked(bool marked) {
  if (std::exchange(faultsMarked_, marked) != marked) markProblems();
}

void Document::showProblems() {
  markProblems();
  emit outcomeChanged();
}

void Document::markProblems() {
  // After an edit the positions are those of other text, and the marks that moved with it are
  // truer.
  if (!compilationIsCurrent()) return;
  QList<Diagnostic> own =
      faultsMarked_ || compilation_->problem ? problems() : compilation_->diagnostics;
  own.removeIf([this](const Diagnostic& diagnostic) { return diagnostic.file != name_; });
  setDiagnostics(own);
}

}  // namespace kernelpad::ui
