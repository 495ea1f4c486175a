#include "ui/panes/timeline/event_axis.h"

#include <cmath>

namespace kernelpad::ui {

EventAxis::EventAxis(const QList<ProgramEvent>& events)
    : timed_(!events.isEmpty() && events.first().start) {
  using enum ProgramEvent::Kind;
  std::optional<Stretch> work;
  for (const ProgramEvent& event : events) {
    const double start = timed_ ? event.start.value_or(0) : end_;
    const double inRow = event.kind == Copy || event.kind == Launch ? 4 : 2;
    const Stretch own{start, start + (timed_ ? event.duration.value_or(0) : inRow)};
    stretches_.append(own);
    end_ = std::max(end_, own.end);
    if (event.stream) work = {work.value_or(own).start, std::max(work.value_or(own).end, own.end)};
  }
  work_ = work.value_or(Stretch{0, end_});
}

double EventAxis::stepFor(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5})
    if (factor * power >= least) return factor * power;
  return 10 * power;
}

}  // namespace kernelpad::ui
