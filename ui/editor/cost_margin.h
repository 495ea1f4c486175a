#pragma once

#include <QMap>
#include <QPainter>

#include "core/report/heat.h"

namespace kernelpad::ui {

class CodeEditor;

/// Each line's heat on a GPU, or its cost in the simulator, in a margin of an editor.
class CostMargin {
 public:
  static constexpr int kMargin = 3;

  explicit CostMargin(CodeEditor& editor) : editor_(editor) {}

  /// Either may be null. A GPU's counters take the place of the simulator's. While it is `held`,
  /// the margin keeps its width, so that typing does not move the text.
  void present(const Profile* simulated, const Diagnosis* diagnosis, bool held);
  void fitWidth();
  void paint(QPainter& painter) const;
  /// Empty for a line with nothing to say. `line` is from 1.
  QString textAt(int line) const;
  QString helpAt(int line) const;
  bool isGuilty(int line) const { return costs_.value(line).heat.guilty; }

 private:
  struct Cost {
    QString text;
    QString help;
    bool wasteful = false;
    Heat heat;

    bool operator==(const Cost&) const = default;
  };

  /// What the margin has room for.
  struct Room {
    QString widest;
    bool bars = false;
    bool marks = false;

    bool operator==(const Room&) const = default;
  };

  static Cost costOf(const Counts& counts);

  CodeEditor& editor_;
  QMap<int, Cost> costs_;
  Room room_;
};

}  // namespace kernelpad::ui
