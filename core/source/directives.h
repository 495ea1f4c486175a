#pragma once

#include <span>

#include "core/source/experiment.h"

namespace kernelpad {

class LineParser;
using Parsed = tl::expected<void, Mistake>;

/// One kind of //> line, as the parser, completion, the help and the Launch pane know it.
struct Directive {
  const char* word;
  /// Like `example`, it starts with the word, and has no "//> ".
  const char* form;
  /// A sentence or two.
  const char* meaning;
  const char* example;
  /// Takes the tokens after the word, of which there is at least one unless `form` is only the
  /// word. It adds them to the experiment, and says which parts the Launch pane may edit.
  Parsed (*parse)(LineParser&, Tokens);
  /// The line goes into generated C++, so its brackets and quotes must match.
  bool isCode = true;

  bool standsAlone() const { return std::string_view(form) == word; }
};

/// In an order in which their examples make up an experiment.
std::span<const Directive> directives();

}  // namespace kernelpad
