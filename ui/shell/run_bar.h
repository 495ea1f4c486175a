#pragma once

#include "ui/kit/controls.h"
#include "ui/kit/window_part.h"
#include "ui/state/chosen_device.h"
#include "ui/state/current_program.h"
#include "ui/state/current_run.h"
#include "ui/state/hardware.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {

/// Run, Stop and Live, the layout, the device, the target and the cache, with their commands.
class RunBar : public QWidget, private WindowPart {
 public:
  /// Stop calls `escape` instead while a presentation has nothing to stop.
  RunBar(Context& context, const std::function<void()>& escape);

  /// For while the Result pane is out of sight.
  void setVerdictShown(bool shown);

 private:
  void addCommands(const std::function<void()>& escape);
  void addSettings(QBoxLayout& layout);
  void listChoices();
  void showChoices();
  void showVerdict();
  void showRunButtons();

  Hardware& hardware_ = context_.get<Hardware>();
  ChosenDevice& chosen_ = context_.get<ChosenDevice>();
  CurrentRun& run_ = context_.get<CurrentRun>();
  ShownResult& shown_ = context_.get<ShownResult>();
  ChosenProgram& chosenProgram_ = context_.get<ChosenProgram>();
  CurrentProgram& program_ = context_.get<CurrentProgram>();
  QToolButton* runButton_ = nullptr;
  QToolButton* programButton_ = nullptr;
  QToolButton* verdict_ = named("Verdict in brief", new QToolButton);
  int sustainedSeconds_ = 2;
  bool verdictShown_ = false;
  QComboBox* devices_ = nullptr;
  QComboBox* targets_ = nullptr;
  QComboBox* caches_ = nullptr;
};

}  // namespace kernelpad::ui
