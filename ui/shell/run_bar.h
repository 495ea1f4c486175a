#pragma once

#include <QComboBox>
#include <QToolButton>

#include "ui/kit/commands.h"

namespace kernelpad::ui {

class ChosenDevice;
class CurrentRun;
class Hardware;
class ShownResult;

/// Run, Stop and Live, the layout, the device, the target and the cache, with their commands.
class RunBar : public QWidget {
 public:
  /// Stop calls `escape` instead while a presentation has nothing to stop.
  RunBar(Context& context, const std::function<void()>& escape);

  /// For while the Result pane is out of sight.
  void setVerdictShown(bool shown);

 private:
  void addCommands(Context& context, const std::function<void()>& escape);
  void addSettings(Commands& commands, QBoxLayout& layout);
  void addLayouts(Commands& commands, QBoxLayout& layout);
  void listChoices();
  void showChoices();
  void showVerdict();

  Hardware& hardware_;
  ChosenDevice& chosen_;
  CurrentRun& run_;
  ShownResult& shown_;
  QToolButton* verdict_;
  bool verdictShown_ = false;
  QComboBox* devices_ = nullptr;
  QComboBox* targets_ = nullptr;
  QComboBox* caches_ = nullptr;
};

}  // namespace kernelpad::ui
