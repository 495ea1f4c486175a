#include "ui/state/host_problems.h"

#include "core/report/program_text.h"
#include "ui/state/chosen_device.h"
#include "ui/state/current_compile.h"
#include "ui/state/documents.h"
#include "ui/state/hardware.h"
#include "ui/state/include_folders.h"

namespace kernelpad::ui {
namespace {

/// Someone who only works on the kernels need not have the program's other files, or its libraries.
QList<Diagnostic> worthMarking(const ProgramBuild& built) {
  QList<Diagnostic> found = built.compilation.diagnostics;
  found.removeIf([&](const Diagnostic& each) {
    return each.topic == Diagnostic::Topic::MissingHeader ||
           (built.compiled && each.severity == Diagnostic::Severity::Error);
  });
  return found;
}

}  // namespace

HostProblems::HostProblems(Context& context)
    : documents_(context.get<Documents>()),
      hardware_(context.get<Hardware>()),
      compile_(context.get<CurrentCompile>()),
      chosen_(context.get<ChosenProgram>()),
      program_(context.get<CurrentProgram>()) {
  constexpr auto kRestart = &HostProblems::restart;
  connect(&chosen_, &ChosenProgram::changed, this, kRestart);
  connectAll(&context.get<ChosenDevice>(),
             {&ChosenDevice::deviceChanged, &ChosenDevice::targetChanged}, this, kRestart);
  connect(&hardware_, &Hardware::surveyed, this, kRestart);
  connect(&IncludeFolders::instance(), &IncludeFolders::changed, this, kRestart);
  connect(&documents_, &Documents::currentChanged, this, &HostProblems::distribute);
  connect(&documents_, &Documents::renamed, this, kRestart);
  connect(&chosen_, &ChosenProgram::fileEdited, this, [this](const QString& name) {
    if (chosen_.document() != nullptr && (checking() || files_.has(name))) restart();
  });
  connect(&compile_, &CurrentCompile::compiled, this, [this] {
    schedule();
    distribute();
  });
  connect(&program_, &CurrentProgram::changed, this, [this] {
    // The run's own build should have the processor.
    if (state_ == State::Building && program_.building()) restart();
    schedule();
    distribute();
  });
  auto* poll = new QTimer(this);
  poll->callOnTimeout(this, [this] {
    if (files_.checkDisk()) restart();
  });
  poll->start(1000);
}

void HostProblems::restart() {
  if (state_ == State::Building) builds_.stop();
  state_ = chosen_.document() != nullptr ? State::Due : State::Done;
  files_ = {};
  found_.clear();
  pause_.stop();
  schedule();
  distribute();
}

void HostProblems::schedule() {
  if (state_ == State::Due && !pause_.isActive()) pause_.start();
}

void HostProblems::build() {
  const Document* main = chosen_.document();

  // The end of whatever is in the way starts the pause again.
  if (main == nullptr || !hardware_.report() || compile_.compiling() || program_.building()) return;
  const Result<BuildRequest> request = chosen_.request(*main, files_);
  state_ = request ? State::Building : State::Done;
  if (!request) return;
  builds_.build(*request, [this, main](const ProgramBuild& built) {
    state_ = State::Done;
    found_ = worthMarking(built);
    files_.addRead(built.compilation.dependencies);
    chosen_.noteBuild(*main, files_);
    distribute();
  });
}

void HostProblems::distribute() {
  const Document* main = chosen_.document();
  const ProgramRecord* record = main != nullptr ? program_.record() : nullptr;
  if (record != nullptr && record->files.outdated()) record = nullptr;
  QList<Diagnostic> ofBuild = found_;
  QList<Diagnostic> ofRun;
  if (record != nullptr) {
    const Execution& execution = record->execution;
    // Run was asked for, so a link error and a missing header are worth telling.
    if (hasErrors(execution.compilation.diagnostics) || checking())
      ofBuild = execution.compilation.diagnostics;
    for (const ProgramFault& fault : execution.faults)
      ofRun += phrases::asDiagnostics(fault, main->name());
  }
  // A tab may have its file by another path.
  QHash<QString, QString> names;
  for (QList<Diagnostic>* list : {&ofBuild, &ofRun}) {
    for (Diagnostic& each : *list) {
      if (!names.contains(each.file)) {
        const Document* open = documents_.find(each.file);
        names[each.file] = open != nullptr ? open->name() : each.file;
      }
      each.file = names[each.file];
    }
  }
  // No other tab is in sight, and each is compiled when it comes to the front.
  documents_.current().setProgramProblems(ofBuild, ofRun);
}

}  // namespace kernelpad::ui
