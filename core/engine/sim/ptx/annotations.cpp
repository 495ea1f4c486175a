#include "core/engine/sim/ptx/annotations.h"

#include <sstream>

namespace kernelpad::sim::ptx {

std::string writeAnnotations(const Annotations& annotations) {
  std::ostringstream text;
  const auto line = [&](const auto&... words) {
    text << "\n.pragma \"kernelpad";
    ((text << ' ' << words), ...);
    text << "\";";
  };
  if (annotations.secondPass) line("second_pass");
  if (annotations.forDebugger) line("for_debugger");
  if (annotations.unfused) line("unfused");
  for (const auto& [symbol, used] : annotations.resources)
    line("resources", symbol, used.registers, used.frameBytes, used.stackBytes);
  for (const Annotations::Suspect& suspect : annotations.suspects)
    line("suspect", suspect.line, suspect.variable);
  for (const Annotations::Subscript& subscript : annotations.subscripts)
    line("subscript", subscript.line, subscript.array, subscript.index);
  return text.str();
}

Annotations readAnnotations(const Module& module) {
  Annotations annotations;
  for (const std::string& pragma : module.pragmas) {
    std::istringstream words(pragma);
    std::string word;
    if (!(words >> word) || word != "kernelpad" || !(words >> word)) continue;
    if (word == "second_pass") {
      annotations.secondPass = true;
    } else if (word == "for_debugger") {
      annotations.forDebugger = true;
    } else if (word == "unfused") {
      annotations.unfused = true;
    } else if (word == "resources" && words >> word) {
      Annotations::Resources& used = annotations.resources[word];
      words >> used.registers >> used.frameBytes >> used.stackBytes;
    } else if (word == "suspect") {
      Annotations::Suspect& suspect = annotations.suspects.emplace_back();
      words >> suspect.line >> suspect.variable;
    } else if (word == "subscript") {
      Annotations::Subscript& subscript = annotations.subscripts.emplace_back();
      words >> subscript.line >> subscript.array >> subscript.index;
    }
  }
  return annotations;
}

}  // namespace kernelpad::sim::ptx
