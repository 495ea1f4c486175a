#pragma once

#include <QMap>
#include <QPainter>

#include "core/model/counts.h"

namespace kernelpad::ui {

class CodeEditor;

/// Each line's cost in the simulator, in a margin of an editor.
class CostMargin {
 public:
  static constexpr int kMargin = 3;

  explicit CostMargin(CodeEditor& editor) : editor_(editor) {}

  /// Null for none. While it is `held`, the margin is empty but keeps its width, so that typing
  /// does not move the text.
  void present(const Profile* profile, bool held);
  void fitWidth();
  void paint(QPainter& painter) const;
  /// Empty for a line with nothing to say. `line` is from 1.
  QString textAt(int line) const { return costs_.value(line).text; }
  QString helpAt(int line) const { return costs_.value(line).help; }

 private:
  struct Cost {
    QString text;
    QString help;
    bool wasteful = false;

    bool operator==(const Cost&) const = default;
  };

  static Cost costOf(const Counts& counts);
  QFont font() const;

  CodeEditor& editor_;
  QMap<int, Cost> costs_;
  QString widest_;
};

}  // namespace kernelpad::ui
