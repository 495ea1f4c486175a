#include "ui/state/lesson_opening.h"

#include "core/hardware/sim_info.h"
#include "ui/state/chosen_device.h"
#include "ui/state/current_lesson.h"
#include "ui/state/current_run.h"
#include "ui/state/documents.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {
namespace {

Document& openCopyOf(Context& context, const Lesson& lesson, const QString& name,
                     const LessonText& text) {
  Document& copy = context.get<Documents>().openCopy(name, text.copy);
  if (!lesson.builtIn()) copy.setCourseFolder(lesson.folder());
  // The explanation stands beside the code, but for on a stage, where it sets the exercise.
  if (context.get<Workbench>().presenting() && lesson.solution) {
    copy.moveCaretTo({text.codeLine}, 1);
  } else {
    // Only a block can be folded, so // lines are scrolled out of sight.
    if (text.block) copy.fold(text.commentLine);
    copy.moveCaretTo({text.codeLine}, text.block ? text.commentLine : text.codeLine);
  }
  return copy;
}

void arrangeFor(Context& context, const Lesson& lesson) {
  auto& workbench = context.get<Workbench>();
  auto& device = context.get<ChosenDevice>();
  workbench.chooseLayout("Learn");
  workbench.show("Playground");
  if (!workbench.presenting()) workbench.show("Lesson");
  if (lesson.solution && context.get<CurrentLesson>().lesson() != nullptr) workbench.show("Marks");
  if (!lesson.solution || device.device().simulated) return;
  device.choose(simulatorInfo().id);
  workbench.notify(
      "The device is now the simulator, which checks an exercise's counts and finds its races.");
}

}  // namespace

void openLesson(Context& context, const Lesson& lesson) {
  auto& current = context.get<CurrentLesson>();
  auto& documents = context.get<Documents>();
  if (Document* open = current.copyOf(lesson)) {
    documents.setCurrent(*open);
    documents.reveal(open->name(), open->caret());
    arrangeFor(context, lesson);
    return;
  }
  current.link(openCopyOf(context, lesson, lesson.fileName(), lesson.text), &lesson);
  arrangeFor(context, lesson);
  const LessonText& text = lesson.text;
  if (text.variant.isEmpty() && text.pane.isEmpty()) return;
  context.get<ShownResult>().choose(text.variant);
  if (context.get<Workbench>().hasPane(text.pane)) context.get<Workbench>().show(text.pane);
  // A GPU may be shared, so it runs nothing unasked. Nor is a copy ever trusted with host code.
  if (context.get<ChosenDevice>().device().simulated) context.get<CurrentRun>().runUnasked();
}

void openSolution(Context& context, const Lesson& exercise) {
  const QString name = exercise.fileName().chopped(3) + ".solution.cu";
  context.get<CurrentLesson>().link(openCopyOf(context, exercise, name, *exercise.solution),
                                    nullptr);
  arrangeFor(context, exercise);
}

}  // namespace kernelpad::ui
