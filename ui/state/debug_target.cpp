#include "ui/state/debug_target.h"

#include <QDir>

#include "core/base/files.h"
#include "ui/state/chosen_program.h"
#include "ui/state/current_program.h"
#include "ui/state/shown_result.h"
#include "ui/state/trusted_folders.h"
#include "ui/state/warp_tracer.h"

namespace kernelpad::ui {
namespace {

quint64 idOfResult(const Document& document) {
  return document.result() ? document.result()->request.id : 0;
}

}  // namespace

DebugTarget::DebugTarget(Context& context)
    : shown_(context.get<ShownResult>()),
      tracer_(context.get<WarpTracer>()),
      chosen_(context.get<ChosenProgram>()),
      programs_(context.get<CurrentProgram>()) {
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this,
             &DebugTarget::follow);
  connect(&tracer_, &WarpTracer::runChanged, this, &DebugTarget::follow);
  connect(&programs_, &CurrentProgram::changed, this, &DebugTarget::follow);
}

bool DebugTarget::showsAHeaderOfIt() const {
  const Document& current = shown_.document();
  if (!run_ || !document_ || &current == document_ || current.result()) return false;
  const CompileRequest& source = document_->resultText().source;
  const QDir folder = QFileInfo(source.name).absoluteDir();
  return std::ranges::any_of(source.headers, [&](const HeaderText& header) {
    return QDir::cleanPath(folder.filePath(header.path)) == current.name();
  });
}

void DebugTarget::follow() {
  const ProgramRecord* record = programs_.record();
  const bool programStays = isProgram() && document_ && chosen_.document() == document_ &&
                            record != nullptr && record->number == key_.program &&
                            idOfResult(*document_) == resultBefore_;
  if (programStays || showsAHeaderOfIt()) {
    emit changed();
    return;
  }
  const VariantResult* variant = shown_.variant() != nullptr ? tracer_.variant() : nullptr;
  document_ = &shown_.document();
  take(variant != nullptr ? Key{tracer_.run()->request.id, variant->name} : Key());
}

void DebugTarget::take(const Key& key) {
  if (std::exchange(key_, key) == key) {
    emit changed();
    return;
  }
  run_ = key.run != 0 ? std::optional(*tracer_.run()) : std::nullopt;
  emit replaced();
}

void DebugTarget::want() {
  if (!exists()) tracer_.want();
}

bool DebugTarget::offersOnlyProgram() const { return !exists() && chosen_.standsAlone(); }

bool DebugTarget::chooseProgram() {
  if (!obstacleToProgram().first.isEmpty()) return false;
  document_ = chosen_.document();
  resultBefore_ = idOfResult(*document_);
  take({.program = programs_.record()->number});
  return true;
}

bool DebugTarget::isCurrent() const {
  if (document() == nullptr) return false;
  return isProgram() ? programs_.record() != nullptr && !programs_.record()->files.outdated()
                     : document_->resultIsCurrent();
}

std::pair<QString, QString> DebugTarget::obstacleToProgram() const {
  const ProgramRecord* record = programs_.record();
  if (chosen_.document() == nullptr)
    return {"This file has no main(), so there is no program to debug.", {}};
  if (programs_.busy()) return {"The program is running…", {}};
  if (record == nullptr || record->files.outdated() ||
      !TrustedFolders::trusts(chosen_.document()->name()))
    return {"Run the program first. Then you can step through its launches here.", "runProgram"};
  return {};
}

std::pair<QString, QString> DebugTarget::obstacle() const {
  const Document& current = shown_.document();
  if (chosen_.document() != nullptr &&
      (chosen_.standsAlone() || (!current.run() && programs_.record() != nullptr))) {
    if (const auto why = obstacleToProgram(); !why.first.isEmpty()) return why;
    return {
        "To step through its launches, the program is built and run once more, in the simulator.",
        "debugProgram"};
  }
  if (!tracer_.state().isEmpty()) return {tracer_.state(), {}};
  if (current.run() && current.run()->busy()) return {"Running…", {}};
  return {{}, "run"};
}

QString DebugTarget::refusal() const { return tracer_.refusal(); }

std::optional<std::pair<QString, double>> DebugTarget::timeOnGpu() const {
  const VariantResult* variant = shown_.variant();
  if (!run_ || variant == nullptr || !variant->timing) return std::nullopt;
  return std::pair(shown_.document().result()->device.name, variant->timing->median());
}

QList<Fault> DebugTarget::faults() const {
  QList<Fault> faults;
  const ProgramRecord* record = programs_.record();
  if (record != nullptr && (isProgram() || offersOnlyProgram())) {
    for (const ProgramFault& fault : record->execution.faults) {
      if (fault.kind == ProgramFault::Kind::Kernel && fault.place)
        faults.append({.kind = fault.inKernel,
                       .message = fault.message,
                       .line = fault.place->line,
                       .warning = fault.severity != Diagnostic::Severity::Error});
    }
    return faults;
  }
  for (const VariantResult& variant : run_ ? run_->variants : QList<VariantResult>()) {
    if (variant.name == key_.variant) faults = variant.faults;
  }
  faults.removeIf([](const Fault& fault) {
    const bool canBeFound = fault.asWritten || (fault.timeout && !fault.tooLarge);
    return !fault.instant && (!fault.line || !canBeFound);
  });
  return faults;
}

void DebugTarget::open(DebugClient& client, const DebugClient::Opened& done) const {
  constexpr qint64 kMostInputBytes = qint64{64} << 20;
  if (run_) {
    client.open(*run_, key_.variant, done);
    return;
  }
  if (const QString why = obstacleToProgram().first; !why.isEmpty()) {
    done(usageProblem(why));
    return;
  }
  const ProgramRecord& record = *programs_.record();
  const Result<QByteArray> input =
      record.inputFile.isEmpty() ? record.typed : readFile(record.inputFile, kMostInputBytes);
  if (!input) {
    done(tl::unexpected(input.error()));
    return;
  }
  ProgramOrder order = record.order;
  for (const HeaderText& header : record.execution.compilation.headers) {
    if (std::ranges::count(order.build.headers, header.path, &HeaderText::path) == 0)
      order.build.headers << header;
  }
  client.open(order, *input, done);
}

}  // namespace kernelpad::ui
