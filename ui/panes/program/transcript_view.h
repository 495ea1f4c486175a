#pragma once

#include "ui/kit/delay.h"
#include "ui/kit/text_view.h"
#include "ui/state/transcript.h"

namespace kernelpad::ui {

/// A program's output as it grows. The margin marks each line of error output.
class TranscriptView : public TextView {
 public:
  /// `source` gives the transcript to show, or null.
  explicit TranscriptView(std::function<const Transcript*()> source);

  /// The source has another transcript.
  void restart();
  void catchUp();
  void setStale(bool stale);

 protected:
  void applyLook() override;
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void showMore();

  std::function<const Transcript*()> source_;
  /// A flood is taken in by pieces, with time for the user between them.
  Delay filler_{15, [this] { showMore(); }};
  bool stale_ = false;
  bool hasErrors_ = false;
};

}  // namespace kernelpad::ui
