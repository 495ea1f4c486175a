#pragma once

#include <QPointer>

#include "core/jobs/debug_client.h"
#include "ui/kit/context.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

class ChosenProgram;
class CurrentProgram;
class ShownResult;
class WarpTracer;

/// What the debugger works on: the shown variant as the simulator has it, or else the launches of
/// the chosen program.
class DebugTarget : public QObject {
  Q_OBJECT

 public:
  explicit DebugTarget(Context& context);

  /// It has a variant or a program, which may have yet to be opened.
  bool exists() const { return key_ != Key(); }
  bool isProgram() const { return key_.program != 0; }
  /// Null if there is none. It is the one with the `//>` lines, or with main().
  Document* document() const { return exists() ? document_.data() : nullptr; }
  /// Its text is still as it was run.
  bool isCurrent() const;
  /// Why there is none, in a sentence, and the id of the command that helps, if any does.
  std::pair<QString, QString> obstacle() const;
  /// The same for chooseProgram(). The sentence is empty if nothing is in the way.
  std::pair<QString, QString> obstacleToProgram() const;
  /// Why the shown variant can never be followed, or empty.
  QString refusal() const;
  /// The name of the GPU that timed the shown variant, and its time in microseconds.
  std::optional<std::pair<QString, double>> timeOnGpu() const;
  /// The run of a variant, or null.
  const RunResult* run() const { return run_ ? &*run_ : nullptr; }
  /// Those of a variant, or those in a program's kernels, that lie at some step.
  QList<Fault> faults() const;

  /// Has a GPU's result run again in the simulator.
  void want();
  /// Takes the chosen program in place of any variant. False if something is in the way.
  bool chooseProgram();
  /// The current tab has a program and nothing else to run.
  bool offersOnlyProgram() const;
  /// For a program, this runs its host code again.
  void open(DebugClient& client, const DebugClient::Opened& done) const;

 signals:
  /// It is another one, or none.
  void replaced();
  /// Only obstacle() or isCurrent() may be other than before.
  void changed();

 private:
  struct Key {
    quint64 run = 0;
    QString variant;
    /// The number of a program's record.
    int program = 0;

    bool operator==(const Key&) const = default;
  };

  void follow();
  void take(const Key& key);
  bool showsAHeaderOfIt() const;

  const ShownResult& shown_;
  WarpTracer& tracer_;
  const ChosenProgram& chosen_;
  const CurrentProgram& programs_;
  Key key_;
  QPointer<Document> document_;
  std::optional<RunResult> run_;
  /// Of that document's result when its program was chosen. A newer one takes the program's place.
  quint64 resultBefore_ = 0;
};

}  // namespace kernelpad::ui
