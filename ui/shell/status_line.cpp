#include "ui/shell/status_line.h"

#include "core/base/units.h"

namespace kernelpad::ui {
namespace {

QString summaryOf(const Compilation& compilation) {
  if (compilation.problem) return "Not compiled";
  const auto errors = std::ranges::count(compilation.diagnostics, Diagnostic::Severity::Error,
                                         &Diagnostic::severity);
  if (errors > 0) return units::counted(errors, "error");
  return QString("Compiled for %1 in %2 by NVRTC %3")
      .arg(compilation.target, units::duration(compilation.milliseconds * 1000),
           versionText(compilation.compilerVersion));
}

}  // namespace

StatusLine::StatusLine(const Session& session)
    : session_(session),
      compile_(new PlainLabel({}, Colour::Muted, TextSize::Small)),
      caret_(new PlainLabel({}, Colour::Muted, TextSize::Small)),
      device_(new PlainLabel({}, Colour::Muted, TextSize::Small)) {
  setSizeGripEnabled(false);
  for (PlainLabel* label : {compile_, caret_, device_})
    label->setContentsMargins(kGrid, 2, kGrid, 2);
  addWidget(compile_);
  addPermanentWidget(caret_);
  addPermanentWidget(device_);
  patience_.setSingleShot(true);
  patience_.setInterval(300);
  connect(&patience_, &QTimer::timeout, this, &StatusLine::refresh);
  connect(&session, &Session::changed, this, &StatusLine::refresh);
}

void StatusLine::refresh() {
  const DeviceInfo& device = session_.device();
  const bool noGpu = session_.devices().size() == 1;
  const Link* link = Link::named(device.machine);
  const bool down = link != nullptr && link->state() != Link::State::Connected;
  const QString remark = waitingFor(device).isEmpty() ? ", not connected" : ", waiting";
  device_->setText(noGpu ? "No GPU: kernels run in the simulator"
                         : device.title() + (down ? remark : ""));
  device_->setColour(down ? Colour::Warning : Colour::Muted);

  const Document* document = session_.document();
  if (document == nullptr) return;
  connect(document, &QsciScintilla::cursorPositionChanged, this, &StatusLine::showCaret,
          Qt::UniqueConnection);
  showCaret();
  if (!std::exchange(wasCompiling_, session_.compiling()) && session_.compiling())
    patience_.start();
  const std::optional<Compilation>& compilation = document->compilation();
  const bool waiting = !compilation || (session_.compiling() && !patience_.isActive());
  compile_->setText(waiting ? "Compiling…" : summaryOf(*compilation));
  compile_->setColour(waiting || compilation->ok() ? Colour::Muted : Colour::Bad);
}

void StatusLine::showCaret() {
  if (session_.document() == nullptr) return;
  const TextPosition caret = session_.document()->caret();
  caret_->setText(QString("Ln %1, Col %2").arg(caret.line).arg(caret.column));
}

}  // namespace kernelpad::ui
