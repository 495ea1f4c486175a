#include "core/jobs/python_references.h"

#include <QCryptographicHash>
#include <QJsonArray>

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/units.h"
#include "core/ipc/shared_files.h"

namespace kernelpad {
namespace {

QByteArray keyOfParts(const QCborArray& parts) {
  return QCryptographicHash::hash(parts.toCborValue().toCbor(), QCryptographicHash::Sha256);
}

/// The program may have been run before.
void forgetResults(Program& program) {
  for (ProgramStorage& storage : program.storage) {
    if (!storage.python) continue;
    storage.wantedFile.clear();
    storage.python->digests.clear();
    storage.python->failure = storage.python->name() + " was not run, after an earlier failure.";
  }
  std::ranges::for_each(program.cases, forgetResults);
}

std::chrono::milliseconds limitForFilling(const RunSettings& settings) {
  return std::chrono::seconds(qRound64(settings.ownLimitSeconds()) + 5);
}

}  // namespace

PythonReferences::PythonReferences(WorkerProcess& worker) : worker_(worker) {
  starter_.setSingleShot(true);
  starter_.callOnTimeout([this] { advance(); });
}

bool PythonReferences::areNeededBy(const RunRequest& request) {
  return request.depth != RunDepth::Launched &&
         std::ranges::any_of(request.program.storage, &std::optional<PythonCall>::has_value,
                             &ProgramStorage::python);
}

void PythonReferences::start(const RunRequest& request, const DeviceInfo& device,
                             Listener listener) {
  constexpr qsizetype kMostRemembered = 1000;
  cancel();
  request_ = request;
  request_.baseline.reset();
  forgetResults(request_.program);
  device_ = device;
  listener_ = std::move(listener);
  case_.reset();
  place_ = 0;
  notes_.clear();
  results_.clear();
  if (!request.reusesContents) failures_.clear();
  if (digests_.size() > kMostRemembered) digests_.clear();
  starter_.start(0);
}

void PythonReferences::cancel() {
  starter_.stop();
  worker_.withdraw<requests::ReadInputs>();
  process_.reset();
  folder_.reset();
  if (std::exchange(added_, false)) reference_cache::trim(results_);
}

Program& PythonReferences::program() {
  return case_ ? request_.program.cases[*case_] : request_.program;
}

QByteArray PythonReferences::inputsKey() {
  QCborArray parts{device_.key(), cbor::write(request_.settings.seed), program().contentsKey};
  for (const ProgramStorage& storage : std::as_const(program().storage))
    parts.append(storage.python ? cbor::write(storage.python->arguments) : QCborValue());
  return keyOfParts(parts);
}

/// The files that the function reads are known only once it has run, so the cache checks those.
QByteArray PythonReferences::resultKey(const QList<InputDigest>& inputs,
                                       const Interpreters& interpreters) {
  static const QByteArray script = keyOfParts({resource("python/run_reference.py")});
  const PythonCall call = program().storage[place_].python.value_or(PythonCall());
  constexpr qint64 kMostSourceBytes = 16 << 20;
  return keyOfParts({script, cbor::write(interpreters.paths), qgetenv("PYTHONPATH"), call.file,
                     readFile(call.file, kMostSourceBytes).value_or(QByteArray()), call.function,
                     cbor::write(call.digests), inputs[place_].digest});
}

void PythonReferences::advance() {
  for (;;) {
    for (; place_ < program().storage.size(); ++place_) {
      if (!resolve(program().storage[place_])) return;
    }
    folder_.reset();
    const qint64 next = case_.value_or(-1) + 1;
    if (next == request_.program.cases.size()) break;
    case_ = next;
    place_ = 0;
  }
  finish();
}

bool PythonReferences::resolve(ProgramStorage& storage) {
  if (!storage.python) return true;
  const Result<Interpreters> interpreters =
      findInterpreters(QFileInfo(storage.python->file).path());
  if (!interpreters) {
    fail(interpreters.error());
    return false;
  }
  const QList<InputDigest> inputs = digests_.value(inputsKey());
  if (inputs.isEmpty()) {
    readInputs(false);
    return false;
  }
  storage.python->digests.clear();
  for (const qint64 argument : std::as_const(storage.python->arguments))
    storage.python->digests.append(inputs[argument].digest);
  const QByteArray key = resultKey(inputs, *interpreters);
  if (const std::optional<reference_cache::Entry> kept = reference_cache::find(key)) {
    accept(*kept, "and were kept from an earlier run.");
    return true;
  }
  if (failures_.contains(key)) {
    storage.python->failure = failures_[key];
    finish();
  } else if (folder_) {
    call(key, inputs[place_].type, *interpreters);
  } else {
    readInputs(true);
  }
  return false;
}

void PythonReferences::readInputs(bool withContents) {
  if (withContents) {
    auto made = reference_cache::makeWorkFolder();
    if (!made) {
      fail(made.error());
      return;
    }
    folder_ = std::move(*made);
  }
  // The worker may have to start first.
  constexpr std::chrono::seconds kToStart(60);
  constexpr std::chrono::milliseconds kGrace(400);
  requests::ReadInputs sent{request_, case_, withContents};
  forgetResults(sent.run.program);
  const QStringList files = shareFiles(sent.run, device_);
  worker_.call(sent, {kToStart + limitForFilling(request_.settings), kGrace, files},
               std::bind_front(&PythonReferences::takeInputs, this),
               std::bind_front(&PythonReferences::store, this));
  Listener(listener_).working({}, 0, program().caseName);
}

QString PythonReferences::inputPath(qint64 place) const {
  return folder_->filePath(QString::number(place) + ".npy");
}

void PythonReferences::store(const InputPiece& piece) {
  worker_.extend(limitForFilling(request_.settings));
  if (piece.bytes.isEmpty() || !folder_) return;
  ignoreWriteSignals();
  QFile file(inputPath(piece.buffer));
  if (!file.open(QIODevice::Append)) {
    fail(lackOfRoom(file.errorString()));
  } else if (const int error = writeAll(file.handle(), piece.bytes); error != 0) {
    fail(lackOfRoom(qt_error_string(error)));
  }
}

void PythonReferences::takeInputs(const Outcome<QList<InputDigest>>& outcome) {
  if (!outcome) {
    cancel();
    Listener(listener_).lostWorker(outcome.error());
    return;
  }
  if (!outcome->usable) worker_.retire();
  const Problem problem = outcome->problem.value_or(Problem());
  if (outcome->answer) {
    digests_[inputsKey()] = *outcome->answer;
    advance();
  } else if (problem.cause == Problem::Cause::Machine) {
    fail(problem);
  } else {
    // The run will meet the same fault, and put it on its line.
    for (ProgramStorage& storage : program().storage) {
      if (storage.python) storage.python->failure = problem.message;
    }
    finish();
  }
}

void PythonReferences::call(const QByteArray& key, const QString& type,
                            const Interpreters& interpreters) {
  const ProgramStorage& storage = program().storage[place_];
  const PythonCall called = storage.python.value_or(PythonCall());
  QJsonArray arguments;
  for (const qint64 place : called.arguments) arguments.append(inputPath(place));
  const QJsonObject task{{"file", called.file},
                         {"function", called.function},
                         {"arguments", arguments},
                         {"buffer", storage.name},
                         {"type", type},
                         {"header", inputPath(place_)},
                         {"result", folder_->filePath("result.npy")}};
  const auto working = [listener = listener_.working, name = called.name(),
                        caseName = program().caseName](qint64 seconds) {
    listener(name, seconds, caseName);
  };
  const auto take = [this, key](const Result<PythonProcess::Outcome>& outcome) {
    if (outcome) {
      takeOutcome(key, *outcome);
    } else {
      fail(outcome.error());
    }
  };
  process_ = std::make_unique<PythonProcess>(interpreters, folder_->path(), task,
                                             PythonProcess::Listener{working, take});
  working(0);
}

void PythonReferences::takeOutcome(const QByteArray& key, const PythonProcess::Outcome& outcome) {
  process_.reset();
  const QString printed = outcome.printed.isEmpty() ? "" : "It printed:\n" + outcome.printed;
  std::optional<PythonCall>& called = program().storage[place_].python;
  if (called && !outcome.failure.isEmpty()) {
    called->failure = (called->name() + ' ' + outcome.failure + '\n' + printed).trimmed();
    failures_[key] = called->failure;
    finish();
    return;
  }
  const Result<reference_cache::Entry> entry = reference_cache::add(
      key, {folder_->filePath("result.npy"), outcome.coarseType}, outcome.files);
  if (!entry) {
    fail(entry.error());
    return;
  }
  added_ = true;
  accept(*entry, "which took " + units::seconds(outcome.seconds) + ". " + printed);
  ++place_;
  advance();
}

void PythonReferences::accept(const reference_cache::Entry& entry, const QString& how) {
  ProgramStorage& storage = program().storage[place_];
  storage.wantedFile = entry.path;
  results_.append(entry.path);
  if (!storage.python) return;
  storage.python->failure.clear();
  if (case_) return;
  const QString name = storage.python->name();
  notes_.append(
      QString("The wanted values of %1 come from %2, %3").arg(storage.name, name, how).trimmed());
  if (!entry.coarseType.isEmpty())
    notes_.append(QString("%1 returned %2, which is less exact than the type of %3.")
                      .arg(name, entry.coarseType, storage.name));
}

// The listener is copied, since it may start another run.

void PythonReferences::finish() {
  cancel();
  Listener(listener_).done(Program(request_.program), QStringList(notes_));
}

void PythonReferences::fail(const Problem& problem) {
  cancel();
  Listener(listener_).failed(problem);
}

}  // namespace kernelpad
