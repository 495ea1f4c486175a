#include "ui/state/task_watcher.h"

#include "ui/state/chosen_device.h"
#include "ui/state/course_progress.h"
#include "ui/state/current_lesson.h"
#include "ui/state/current_program.h"
#include "ui/state/documents.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {

TaskWatcher::TaskWatcher(Context& context) : context_(context) {
  const auto soon = [this] {
    if (!conditions_.isEmpty()) settled_.start();
  };
  // So that they outlast this.
  context.get<CourseProgress>();
  context.get<ChosenDevice>();
  connect(&context.get<CurrentLesson>(), &CurrentLesson::changed, this, &TaskWatcher::follow);
  connect(&context.get<Documents>(), &Documents::currentChanged, this, &TaskWatcher::follow);
  connect(&context.get<Documents>(), &Documents::compiled, this, soon);
  connect(&context.get<ShownResult>(), &ShownResult::variantChanged, this, soon);
  connect(&context.get<CurrentProgram>(), &CurrentProgram::changed, this, soon);
  connect(&context.get<Workbench>(), &Workbench::sightChanged, this, soon);
}

void TaskWatcher::follow() {
  conditions_.clear();
  disconnect(stepping_);
  const Lesson* lesson = context_.get<CurrentLesson>().lesson();
  if (lesson == nullptr) return;
  for (const LessonTask& task : lesson->text.tasks) {
    const Result<TaskCondition> condition = TaskCondition::parse(task.condition);
    conditions_.append(condition ? std::optional(*condition) : std::nullopt);
  }
  stepping_ = connect(&context_.get<Documents>().current(), &Document::stepLineChanged, this,
                      [this] { settled_.start(); });
}

StudentState TaskWatcher::state() const {
  const Document& document = context_.get<Documents>().current();
  const ProgramRecord* program = context_.get<CurrentProgram>().record();
  const VariantResult* variant = context_.get<ShownResult>().variant();
  const bool ran = document.resultIsCurrent() && document.result()->stage == RunStage::Finished;
  const bool programRan = program != nullptr && program->files.has(document.name()) &&
                          !program->files.outdated() && program->execution.compilation.ok() &&
                          program->execution.stage == Execution::Stage::Ended;
  return {.original = context_.get<CurrentLesson>().lesson()->source,
          .text = document.text(),
          .compileError = document.compilationIsCurrent() && !document.compilation()->ok() &&
                          !document.compilation()->problem,
          .run = ran ? &*document.result() : nullptr,
          .program = programRan ? &program->execution : nullptr,
          .panes = context_.get<Workbench>().panesInSight(),
          // During a run, another stands in for the chosen one until that has its result.
          .variant = ran && variant != nullptr ? variant->name : QString(),
          .stepLine = document.stepLine()};
}

void TaskWatcher::noteSweep() { check(true); }

void TaskWatcher::check(bool swept) {
  const Lesson* lesson = context_.get<CurrentLesson>().lesson();
  if (lesson == nullptr) return;
  StudentState now = state();
  now.swept = swept;
  const QList<bool> ticked = CourseProgress::ticked(*lesson);
  for (qsizetype task = 0; task < conditions_.size(); ++task) {
    if (ticked[task] || !conditions_[task] || !conditions_[task]->holds(now)) continue;
    context_.get<CourseProgress>().tick(*lesson, task, true);
    context_.get<Workbench>().notify(
        QString("Task %1 of %2 is done.").arg(task + 1).arg(conditions_.size()));
  }
}

bool TaskWatcher::waitsForSimulator() const {
  const Lesson* lesson = context_.get<CurrentLesson>().lesson();
  if (lesson == nullptr || context_.get<ChosenDevice>().device().simulated) return false;
  const QList<bool> ticked = CourseProgress::ticked(*lesson);
  for (qsizetype task = 0; task < conditions_.size(); ++task) {
    if (!ticked.value(task) && conditions_[task] && conditions_[task]->needsSimulator())
      return true;
  }
  return false;
}

}  // namespace kernelpad::ui
