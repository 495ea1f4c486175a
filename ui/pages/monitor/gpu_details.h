#pragma once

#include "core/analysis/process_history.h"
#include "ui/kit/controls.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// What stands beside one GPU's charts: the selected span, the chosen process, its MIG instances
/// and its errors.
class GpuDetails : public Scroller {
 public:
  /// The actions let go of the span and of the process.
  GpuDetails(QAction* clearSpan, QAction* clearProcess);

  /// `process` is null if none is chosen.
  void present(const GpuHistory& gpu, const std::optional<TimeSpan>& span,
               const ProcessHistory::Track* process);

 private:
  void presentSpan(const GpuHistory& gpu, TimeSpan span);
  void presentProcess(const ProcessHistory::Track& track, const GpuSample& gpu);
  void presentInstances(const GpuSample& gpu);

  QWidget* spanPart_ = new QWidget;
  PlainLabel* spanTitle_ = named("Selected span", paragraph(Colour::Text, TextSize::Body, true));
  PlainLabel* energy_ = named("Energy of the span", paragraph());
  Table* spanFigures_ = new Table("Figures of the span", Table::Height::FitsRows);
  QWidget* processPart_ = new QWidget;
  PlainLabel* processTitle_ =
      named("Chosen process", paragraph(Colour::Text, TextSize::Body, true));
  PlainLabel* command_ = named("Its command", paragraph());
  PlainLabel* processFacts_ = named("About the process", paragraph(Colour::Muted));
  Table* instances_ = new Table("MIG instances", Table::Height::FitsRows);
  Table* errors_ = new Table("Errors", Table::Height::FitsRows);
  PlainLabel* hint_ = paragraph(Colour::Muted, TextSize::Small);
};

}  // namespace kernelpad::ui
