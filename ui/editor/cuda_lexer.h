#pragma once

#include <Qsci/qscilexercpp.h>

namespace kernelpad::ui {

/// Scintilla's C++ lexer with CUDA's words, in the theme's colours.
class CudaLexer : public QsciLexerCPP {
 public:
  using QsciLexerCPP::QsciLexerCPP;

  const char* keywords(int set) const override;
  /// None, or the line after "if (a) b;" would be indented.
  const char* blockStartKeyword(int* /*style*/) const override { return nullptr; }
  void refreshProperties() override;
  void applyTheme(const QFont& font);
};

}  // namespace kernelpad::ui
