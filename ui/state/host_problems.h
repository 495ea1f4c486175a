#pragma once

#include "ui/kit/delay.h"
#include "ui/state/current_program.h"

namespace kernelpad::ui {

class CurrentCompile;

/// Builds the chosen program in the background, and gives each of its open files what that build or
/// the last run found. It runs nothing.
class HostProblems : public QObject {
  Q_OBJECT

 public:
  explicit HostProblems(Context& context);

  /// A build is due or under way.
  bool checking() const { return state_ != State::Done; }

 private:
  enum class State { Due, Building, Done };

  void restart();
  void schedule();
  void build();
  void distribute();

  Documents& documents_;
  const Hardware& hardware_;
  const CurrentCompile& compile_;
  ChosenProgram& chosen_;
  const CurrentProgram& program_;
  ProgramBuilds builds_;
  Delay pause_{700, [this] { build(); }};
  State state_ = State::Done;
  BuiltFiles files_;
  QList<Diagnostic> found_;
};

}  // namespace kernelpad::ui
