#pragma once

#include "core/storage/course.h"
#include "ui/kit/context.h"

namespace kernelpad::ui {

/// Goes to the open copy of the lesson, or makes one. It chooses the layout, the variant and the
/// pane that the lesson talks about.
void openLesson(Context& context, const Lesson& lesson);
void openSolution(Context& context, const Lesson& exercise);

}  // namespace kernelpad::ui
