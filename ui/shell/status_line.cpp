#include "ui/shell/status_line.h"

#include "core/base/units.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {
namespace {

QString summaryOf(const Compilation& compilation) {
  if (compilation.problem) return "Not compiled";
  const auto errors = std::ranges::count(compilation.diagnostics, Diagnostic::Severity::Error,
                                         &Diagnostic::severity);
  if (errors > 0) {
    const QString count = units::counted(errors, "error");
    if (compilation.needsNvcc) return count + ", asking nvcc…";
    return compilation.nvccVersion > 0 ? count + ", says " + compilation.compilerText() : count;
  }
  return QString("Compiled for %1 in %2 by %3")
      .arg(compilation.target, units::duration(compilation.milliseconds * 1000),
           compilation.compilerText());
}

}  // namespace

StatusLine::StatusLine(Context& context)
    : hardware_(context.get<Hardware>()), current_(context.get<CurrentCompile>()) {
  setSizeGripEnabled(false);
  for (PlainLabel* label : {compile_, caret_, device_})
    label->setContentsMargins(kGrid, 2, kGrid, 2);
  addWidget(compile_);
  addPermanentWidget(caret_);
  addPermanentWidget(device_);
  connectAll(&current_, {&CurrentCompile::outdated, &CurrentCompile::compiled}, this,
             &StatusLine::showCompile);
  connectAll(&current_, {&CurrentCompile::outdated, &CurrentCompile::caretMoved}, this,
             &StatusLine::showCaret);
  connect(&current_, &CurrentCompile::outdated, this, &StatusLine::showDevice);
  connect(this, &QStatusBar::messageChanged, this, &StatusLine::showWhole);
  connect(&hardware_, &Hardware::devicesChanged, this, &StatusLine::showDevice);
  connect(&context.get<MachineRoster>(), &MachineRoster::linksChanged, this,
          &StatusLine::showDevice);
}

void StatusLine::showWhole(const QString& notice) {
  const bool cut = fontMetrics().horizontalAdvance(notice) > caret_->x() - 2 * kGrid;
  if (whole_ == nullptr) {
    whole_ = named("Whole notice", paragraph());
    whole_->setParent(window());
    whole_->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
    whole_->setAutoFillBackground(true);
  }
  whole_->present(cut && isVisible() ? notice : QString());
  const int needed = std::min(whole_->heightForWidth(width()), window()->height() / 3);
  whole_->setGeometry(x(), geometry().bottom() + 1 - needed, width(), needed);
  whole_->raise();
}

bool StatusLine::event(QEvent* event) {
  const bool handled = QStatusBar::event(event);
  const QEvent::Type type = event->type();
  if (whole_ != nullptr && (type == QEvent::Resize || type == QEvent::Move || type == QEvent::Hide))
    showWhole(currentMessage());
  return handled;
}

void StatusLine::showDevice() {
  const DeviceInfo& device = current_.device();
  const bool noGpu = hardware_.devices().size() == 1;
  const Link* link = Link::named(device.machine);
  const bool down = link != nullptr && link->state() != Link::State::Connected;
  const QString remark = waitingFor(device).isEmpty() ? ", not connected" : ", waiting";
  device_->setText(noGpu ? "No GPU: kernels run in the simulator"
                         : device.title() + (down ? remark : ""));
  device_->setColour(down ? Colour::Warning : Colour::Muted);
}

void StatusLine::showCompile() {
  if (!std::exchange(wasCompiling_, current_.compiling()) && current_.compiling())
    patience_.start();
  const std::optional<Compilation>& compilation = current_.document().compilation();
  const bool waiting = !compilation || (current_.compiling() && !patience_.isActive());
  compile_->setText(waiting ? "Compiling…" : summaryOf(*compilation));
  compile_->setColour(waiting || compilation->ok() ? Colour::Muted : Colour::Bad);
}

void StatusLine::showCaret() {
  const TextPosition caret = current_.caret();
  caret_->setText(QString("Ln %1, Col %2").arg(caret.line).arg(caret.column));
}

}  // namespace kernelpad::ui
