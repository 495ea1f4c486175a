#pragma once

#include "core/ipc/worker_process.h"
#include "core/jobs/python_process.h"
#include "core/storage/reference_cache.h"

namespace kernelpad {

/// Finds what each python(...) of a run gives, in the cache or by calling it. The buffers are
/// filled on the device, wherever that is, and Python always runs on this machine.
class PythonReferences {
 public:
  struct Listener {
    /// `function` is empty while the buffers are filled.
    std::function<void(const QString& function, qint64 seconds, const QString& caseName)> working;
    /// Each call has its result or its failure, up to the first failure. The notes are for every
    /// variant.
    std::function<void(const Program&, const QStringList& notes)> done;
    std::function<void(const Problem&)> failed;
    std::function<void(const WorkerFailure&)> lostWorker;
  };

  /// It keeps the reference. The worker is a device's.
  explicit PythonReferences(WorkerProcess& worker);

  static bool areNeededBy(const RunRequest& request);
  /// The listener hears nothing before control returns to the event loop.
  void start(const RunRequest& request, const DeviceInfo& device, Listener listener);
  /// Ends Python. The listener hears no more.
  void cancel();

 private:
  /// The file's own, or that of the case in hand.
  Program& program();
  QByteArray inputsKey();
  QByteArray resultKey(const QList<InputDigest>& inputs, const Interpreters& interpreters);
  void advance();
  /// False if it has to wait, or has ended.
  bool resolve(ProgramStorage& storage);
  void readInputs(bool withContents);
  void store(const InputPiece& piece);
  void takeInputs(const Outcome<QList<InputDigest>>& outcome);
  QString inputPath(qint64 place) const;
  void call(const QByteArray& key, const QString& type, const Interpreters& interpreters);
  void takeOutcome(const QByteArray& key, const PythonProcess::Outcome& outcome);
  /// `how` ends the note that says where the values come from.
  void accept(const reference_cache::Entry& entry, const QString& how);
  void finish();
  void fail(const Problem& problem);

  WorkerProcess& worker_;
  RunRequest request_;
  DeviceInfo device_;
  Listener listener_;
  QTimer starter_;
  /// A place in Program::cases, and one in that program's storage.
  std::optional<qint64> case_;
  qsizetype place_ = 0;
  QStringList notes_;
  QStringList results_;
  bool added_ = false;
  /// Has the buffers of the case in hand. Null until a function must be called.
  std::unique_ptr<QTemporaryDir> folder_;
  std::unique_ptr<PythonProcess> process_;
  /// By inputsKey(), so that an edit to a kernel does not fill the buffers twice.
  QHash<QByteArray, QList<InputDigest>> digests_;
  /// By resultKey(), so that each point of a sweep does not wait for the same failure.
  QHash<QByteArray, QString> failures_;
};

}  // namespace kernelpad
