
#include "core/source/lesson_text.h"
#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/state/documents.h"
#include "ui/views/explanation_view.h"

namespace kernelpad::ui {
namespace {

/// The comment at the top of the current file, as a text to read.
class LessonPane : public PlaceholderStack {
 public:
  explicit LessonPane(Context& context) : documents_(context.get<Documents>()) {
    setPlaceholder("A lesson's text appears here, as does the comment at the top of any file.",
                   context.get<Commands>().action("showLessons"));
    addWidget(text_);
    connectAll(&documents_, {&Documents::currentChanged, &Documents::compiled}, this,
               &LessonPane::refresh);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

 private:
  void refresh() {
    if (!isVisible()) return;
    const QString explanation = splitLesson(documents_.current().text()).explanation;
    text_->present(explanation);
    setEmpty(explanation.isEmpty());
  }

  const Documents& documents_;
  ExplanationView* text_ = new ExplanationView("Text of the lesson");
};

const Registration<LessonPane> kLessonPane(PaneInfo{
    .title = "Lesso&n", .order = 130, .area = Qt::RightDockWidgetArea});

}  // namespace

}  // namespace kernelpad::ui
