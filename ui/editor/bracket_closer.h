#pragma once

namespace kernelpad::ui {

class CodeEditor;

/// Closes a bracket as it is opened. It marks each closer that it puts in, and typing one steps
/// over it, so that code typed in full comes out as it was typed.
class BracketCloser {
 public:
  explicit BracketCloser(CodeEditor& editor);

  /// Each comes before the key's usual work, and is true if it has taken its place.
  bool stepOver(char typed);
  bool erasePair();
  /// Each comes after it.
  void close(char typed);
  void openBlock();

 private:
  long caret() const;
  char characterAt(long byte) const;
  bool isOwnCloser(long byte) const;

  CodeEditor& editor_;
};

}  // namespace kernelpad::ui
