#include "ui/state/breakpoints.h"

#include "ui/state/documents.h"

namespace kernelpad::ui {

Breakpoints::Breakpoints(Context& context) {
  connect(&context.get<Documents>(), &Documents::closed, this,
          [this](const Document* closed) { lines_.remove(closed); });
}

void Breakpoints::set(const Document& document, const Lines& lines) {
  if (std::exchange(lines_[&document], lines) != lines) emit changed();
}

void Breakpoints::toggle(const Document& document, int line) {
  Lines lines = of(document);
  if (lines.remove(line) == 0) lines.insert(line, {});
  set(document, lines);
}

void Breakpoints::clear() {
  lines_.clear();
  emit changed();
}

QList<Breakpoint> Breakpoints::all() const {
  QList<Breakpoint> all;
  for (const auto& [document, lines] : lines_.asKeyValueRange())
    for (const auto& [line, condition] : lines.asKeyValueRange())
      all.append({{document->name(), line}, condition});
  return all;
}

}  // namespace kernelpad::ui
