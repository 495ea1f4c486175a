#include "ui/state/current_compile.h"

#include "ui/state/chosen_device.h"
#include "ui/state/documents.h"
#include "ui/state/hardware.h"
#include "ui/state/include_folders.h"

namespace kernelpad::ui {

CurrentCompile::CurrentCompile(Context& context)
    : documents_(context.get<Documents>()),
      hardware_(context.get<Hardware>()),
      chosen_(context.get<ChosenDevice>()),
      compiler_(context.get<CompileClient>()) {
  constexpr auto kSchedule = &CurrentCompile::schedule;
  connectAll(&documents_, {&Documents::currentChanged, &Documents::edited}, this, kSchedule);
  connect(&documents_, &Documents::renamed, this, kSchedule);
  // Its unsaved text may have been a header of the current one.
  connect(&documents_, &Documents::closed, this, [this](const Document* closed) {
    if (closed->isModified()) schedule();
  });
  connectAll(&hardware_, {&Hardware::surveyStarted, &Hardware::surveyed}, this, kSchedule);
  connectAll(&chosen_, {&ChosenDevice::deviceChanged, &ChosenDevice::targetChanged}, this,
             kSchedule);
  connect(&IncludeFolders::instance(), &IncludeFolders::changed, this, kSchedule);

  connect(&documents_, &Documents::caretMoved, this, &CurrentCompile::caretMoved);

  pause_.setTimerType(Qt::PreciseTimer);
}

Document& CurrentCompile::document() const { return documents_.current(); }

TextPosition CurrentCompile::caret() const {
  return documents_.secondCaret().value_or(document().caret());
}

const DeviceInfo& CurrentCompile::device() const { return chosen_.device(); }

CompileRequest CurrentCompile::request(CompileGoal goal) const {
  QList<HeaderText> unsaved;
  for (const Document* other : documents_.all()) {
    if (other != &document() && other->hasFile() && other->isModified())
      unsaved.append({other->name(), other->text()});
  }
  return {.name = document().name(),
          .text = document().text(),
          .device = device(),
          .target = chosen_.target(),
          .includeFolders = document().includeFolders(),
          .goal = goal,
          .line = document().caret().line,
          .headers = unsaved};
}

void CurrentCompile::schedule() {
  ++generation_;
  milliseconds_.reset();
  compiling_ = true;
  followUp_.stop();
  pause_.start();
  emit outdated();
}

void CurrentCompile::compile() {
  if (documents_.all().isEmpty() || !hardware_.report()) return;
  const auto show = [this, asked = generation_](const Compilation& compilation) {
    if (asked != generation_) return;
    take(compilation);
    emit caughtUp();
  };
  compiler_.compile(request(CompileGoal::Diagnostics), show, show);
}

void CurrentCompile::take(Compilation compilation) {
  compilation.milliseconds = milliseconds_.value_or(compilation.milliseconds);
  if (!compilation.problem && !compilation.needsNvcc) milliseconds_ = compilation.milliseconds;
  if (compilation.launchesPending) followUp_.start();
  compiling_ = false;
  document().setCompilation(compilation, device());
  emit compiled();
}

}  // namespace kernelpad::ui
