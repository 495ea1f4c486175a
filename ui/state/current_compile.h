#pragma once

#include "core/ipc/compile_client.h"
#include "ui/kit/context.h"
#include "ui/kit/delay.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

class ChosenDevice;
class Documents;
class Hardware;

/// Keeps the current document compiled as it is typed, for the chosen device and target.
class CurrentCompile : public QObject {
  Q_OBJECT

 public:
  explicit CurrentCompile(Context& context);

  Document& document() const;
  /// In whichever of the editor's views is in use.
  TextPosition caret() const;
  const DeviceInfo& device() const;
  CompileRequest request(CompileGoal goal) const;
  /// Rises with each outdated().
  int generation() const { return generation_; }
  bool compiling() const { return compiling_; }

  /// For a job that compiles the same request in the same worker, which must hear no other request
  /// until its answer is given to take().
  void holdBack() { followUp_.stop(); }
  void take(Compilation compilation);
  /// Goes on after holdBack(), if the job gave up.
  void resume() { followUp_.start(); }

 signals:
  /// The request or a header has changed, or another document is the current one.
  void outdated();
  /// The document has a new compilation.
  void compiled();
  /// The same, unless a job brought it to take().
  void caughtUp();
  void caretMoved();

 private:
  void schedule();
  void compile();

  Documents& documents_;
  Hardware& hardware_;
  ChosenDevice& chosen_;
  CompileClient& compiler_;
  /// Long enough to join the edits of one command, and short enough to go unnoticed.
  Delay pause_{15, [this] { compile(); }};
  /// Asks again for a compile whose launches were not ready.
  Delay followUp_{100, [this] { compile(); }};
  /// What this text took to compile when nothing of it was cached.
  std::optional<double> milliseconds_;
  int generation_ = 0;
  bool compiling_ = false;
};

}  // namespace kernelpad::ui
