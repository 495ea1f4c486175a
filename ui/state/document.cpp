#include "ui/state/document.h"

#include "core/report/phrases.h"
#include "core/source/lesson_text.h"

namespace kernelpad::ui {

void Document::setCompilation(const Compilation& compilation, const DeviceInfo& device) {
  compilation_ = compilation;
  compiledRevision_ = revision();
  if (!compilation.target.isEmpty()) watchHeaders(compilation.dependencies);
  if (compilation.ok() || !compilation.kernels.isEmpty()) kernels_ = compilation.kernels;
  if (compilation.ok() && !compilation.launchesPending) {
    launches_ = occupanciesOf(compilation, device);
    launchesRevision_ = revision();
  }
  emit compiled();
  emit marksChanged();
}

const LaunchOccupancy* Document::launchAtCaret() const {
  const int line = caret().line;
  const auto nearest = std::ranges::min_element(launches_, {}, [line](const LaunchOccupancy& each) {
    const int start = each.kernel.line.value_or(INT_MAX);
    return std::tuple(!each.launch || each.launch->line != line, start > line,
                      std::abs(line - start));
  });
  return nearest != launches_.end() ? &*nearest : nullptr;
}

Document::Snapshot Document::snapshot(const CompileRequest& source) const {
  return {revision(), source.text.split('\n'), source, *compilation_,
          source.device.simulated ? codeDigestOf(source.text) : QByteArray()};
}

bool Document::resultIsCurrent() const {
  return result_ && resultText_.revision == revision() && !(run_ && run_->variants.isEmpty());
}

void Document::setRun(const RunResult& run, const Snapshot& text) {
  run_ = run;
  if (!run.variants.isEmpty()) {
    keepDiagnosesBefore(run, text);
    result_ = run;
    resultText_ = text;
  }
  emit runChanged();
  emit marksChanged();
}

void Document::keepDiagnosesBefore(const RunResult& next, const Snapshot& text) {
  if (result_ && wholeDiagnosesIn(result_->variants) > 0)
    lastDiagnosed_ = {{resultText_.source, result_->request.settings, result_->variants},
                      resultText_.revision};
  if (!lastDiagnosed_) return;
  const auto& [record, textRevision] = *lastDiagnosed_;
  if (text.revision != textRevision || next.request.settings.cache != record.settings.cache ||
      next.device.key() != record.source.device.key())
    diagnosedBefore_ = record;
}

void Document::takeDiagnoses(const RunResult& run) {
  if (!result_ || result_->request.id != run.request.id) return;
  copyDiagnoses(run.variants, result_->variants);
}

void Document::setProgramProblems(const QList<Diagnostic>& ofBuild,
                                  const QList<Diagnostic>& ofRun) {
  if (programRevision_ != revision()) {
    programDiagnostics_.clear();
    programFaults_.clear();
  }
  programRevision_ = revision();
  if (programDiagnostics_ == ofBuild && programFaults_ == ofRun) return;
  programDiagnostics_ = ofBuild;
  programFaults_ = ofRun;
  emit programProblemsChanged();
  emit marksChanged();
}

void Document::setRunsWhole(bool whole) {
  if (std::exchange(runsWhole_, whole) == whole) return;
  emit programProblemsChanged();
  emit marksChanged();
}

QList<Diagnostic> Document::diagnostics() const {
  QList<Diagnostic> all = compilation_->diagnostics;
  all.removeIf([this](const Diagnostic& each) {
    return runsWhole_ && each.topic == Diagnostic::Topic::HostCodeSetAside;
  });
  if (programRevision_ != revision()) return all;
  // The two compilers have their own words and columns for one mistake.
  const auto placeOf = [](const Diagnostic& each) {
    return std::tie(each.line, each.severity, each.file);
  };
  for (const Diagnostic& found : programDiagnostics_) {
    if (std::ranges::count(compilation_->diagnostics, placeOf(found), placeOf) == 0)
      all.append(found);
  }
  return all;
}

QList<Diagnostic> Document::problems() const {
  if (!compilation_) return {};
  QList<Diagnostic> all = diagnostics();
  if (programRevision_ == revision()) all += programFaults_;
  if (const std::optional<Problem>& problem = compilation_->problem) {
    all.append({.message = problem->message, .file = name(), .hint = problem->remedy});
  }
  if (!resultIsCurrent()) return all;
  const auto add = [&](const Diagnostic& diagnostic) {
    if (!all.contains(diagnostic)) all.append(diagnostic);  // variants often share a fault
  };
  for (const VariantResult& variant : result_->variants) {
    for (const Fault& fault : variant.faults + variant.unmet) {
      std::ranges::for_each(phrases::asDiagnostics(fault, name()), add);
      if (!fault.otherLine || fault.otherLine == fault.line) continue;
      add({Diagnostic::Severity::Note,
           QString("the other %1 on line %2")
               .arg(fault.kind == Fault::Kind::Barrier ? "side of the barrier fault"
                                                       : "access of the race")
               .arg(fault.line.value_or(0)),
           name(), fault.otherLine});
    }
  }
  return all;
}

std::optional<Diagnostic> Document::fixableProblem() const {
  if (!compilationIsCurrent()) return std::nullopt;
  std::optional<Diagnostic> first;
  for (const Diagnostic& problem : diagnostics()) {
    if (problem.fix.isEmpty() || problem.file != name()) continue;
    if (problem.line >= caret().line) return problem;
    if (!first) first = problem;
  }
  return first;
}

QList<Diagnostic> Document::marks() const {
  QList<Diagnostic> own =
      faultsMarked_ || !compilation_ || compilation_->problem ? problems() : diagnostics();
  own.removeIf([this](const Diagnostic& diagnostic) { return diagnostic.file != name(); });
  return own;
}

void Document::setFaultsMarked(bool marked) {
  if (std::exchange(faultsMarked_, marked) != marked) emit marksChanged();
}

}  // namespace kernelpad::ui
