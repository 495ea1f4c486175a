#include "ui/state/shown_result.h"

#include "core/analysis/heading.h"
#include "ui/state/course_library.h"
#include "ui/state/current_lesson.h"
#include "ui/state/current_run.h"
#include "ui/state/documents.h"
#include "ui/state/history_keeper.h"

namespace kernelpad::ui {

ShownResult::ShownResult(Context& context)
    : documents_(context.get<Documents>()),
      run_(context.get<CurrentRun>()),
      library_(context.get<CourseLibrary>()),
      lesson_(context.get<CurrentLesson>()) {
  connect(&lesson_, &CurrentLesson::marked, this, [this, history = &context.get<HistoryKeeper>()] {
    if (isOverruled()) history->overrule(document().historyKey(), document().result()->request.id);
    emit marked();
  });
  connect(&documents_, &Documents::currentChanged, this, [this] {
    disconnect(following_);
    following_ = connect(&document(), &Document::runChanged, this, &ShownResult::announceRun);
    chosen_.clear();
    announceRun();
  });
  connect(&documents_, &Documents::edited, this, [this] {
    if (std::exchange(wasCurrent_, false)) emit outdated();
  });
}

Document& ShownResult::document() const { return documents_.current(); }

void ShownResult::announceRun() {
  wasCurrent_ = document().resultIsCurrent();
  emit runChanged();
  emit variantChanged();
}

void ShownResult::choose(const QString& name) {
  chosen_ = name;
  emit variantChanged();
}

const VariantResult* ShownResult::variant() const {
  if (!document().result()) return nullptr;
  const QList<VariantResult>& variants = document().result()->variants;
  return &*std::ranges::min_element(variants, {}, [this](const VariantResult& each) {
    const double time =
        each.timing ? each.timing->median() : std::numeric_limits<double>::infinity();
    return std::pair(each.name != chosen_, headingRank(each.failed(), each.hasWarnings(), time));
  });
}

bool ShownResult::isOverruled() const {
  if (!document().result() || !lesson_.hasFailed(document(), document().resultText().revision))
    return false;
  const QList<VariantResult>& variants = document().result()->variants;
  return std::ranges::count(variants, Verdict::Correct, &VariantResult::verdict) > 0 &&
         std::ranges::none_of(variants, &VariantResult::failed);
}

RunReport ShownResult::report() const {
  const Document::Snapshot& text = document().resultText();
  RunReport report{text.source, text.compilation, document().result()};
  report.assessments = run_.assess(report);
  return report;
}

ShownResult::Recorded ShownResult::recordedTimes() const {
  if (!document().result() || !document().result()->device.simulated) return {};
  if (const StoredRun* same = library_.recordedFor(document().resultText().codeDigest))
    return {same, !document().resultIsCurrent()};
  const Lesson* lesson = lesson_.lesson();
  return {lesson != nullptr ? library_.recordedFor(codeDigestOf(lesson->source)) : nullptr, true};
}

}  // namespace kernelpad::ui
