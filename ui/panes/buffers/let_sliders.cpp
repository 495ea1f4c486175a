#include "ui/panes/buffers/let_sliders.h"

#include <QGridLayout>

namespace kernelpad::ui {

LetSliders::LetSliders(Context& context)
    : Scroller(Qt::NoFocus),
      compile_(context.get<CurrentCompile>()),
      run_(context.get<CurrentRun>()) {
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(&Theme::instance(), &Theme::changed, this, &LetSliders::fit);
  hide();
}

void LetSliders::setBelow(bool below) {
  if (std::exchange(below_, below) == below) return;
  endDrag();
  revision_ = -1;
  rebuild({});
  refresh();
}

void LetSliders::fit() {
  constexpr qsizetype kMostLinesBelow = 6;
  const auto lines = static_cast<int>(std::min(controls_.size(), kMostLinesBelow));
  setMinimumSize(0, 0);
  setMaximumSize(QWIDGETSIZE_MAX, QWIDGETSIZE_MAX);
  if (below_) {
    setFixedHeight(lines * (fontMetrics().height() + 2) + 2 * kGrid);
  } else {
    setFixedWidth(qRound(22 * kGrid * Theme::instance().scale()));
  }
}

QList<Slider> LetSliders::read() const {
  return slidersOf({document_->name(), document_->utf8()}, compile_.device().simulated);
}

void LetSliders::refresh() {
  if (document_ != &compile_.document()) {
    endDrag();
    document_ = &compile_.document();
    revision_ = -1;
    rebuild({});
  }
  // Each edit drops the compile before it, so edits as fast as a drag would never give a picture.
  if (!run_.preparing() && !run_.deviceBusy()) applyPending();
  if (dragging_ || pending_ || !document_ || !document_->compilationIsCurrent() ||
      std::exchange(revision_, compile_.generation()) == compile_.generation())
    return;
  const QList<Slider> lets = read();
  if (!std::ranges::equal(lets, controls_, {}, &Slider::name,
                          [](const Control& control) { return control.let.name; }))
    rebuild(lets);
  for (qsizetype at = 0; at < lets.size(); ++at) {
    Control& control = controls_[at];
    const Slider& now = lets[at];
    const bool within = now.value >= control.let.low && now.value < control.let.high;
    if (now.bounded || !within ||
        std::tie(now.integer, now.prefix, now.suffix) !=
            std::tie(control.let.integer, control.let.prefix, control.let.suffix))
      control.let = now;
    const QSignalBlocker quiet(control.slider);
    control.slider->setRange(0, control.let.steps());
    control.slider->setPageStep(std::max(1, control.let.steps() / 10));
    control.slider->setValue(control.let.positionOf(now.value));
    control.value->setText(now.prefix + document_->utf8().mid(now.span.offset, now.span.length));
  }
}

void LetSliders::rebuild(const QList<Slider>& lets) {
  controls_.clear();
  pending_.reset();
  QWidget* contents = surface();
  auto* grid = new QGridLayout(contents);
  grid->setContentsMargins(kGrid, kGrid, 3 * kGrid / 2, kGrid);
  grid->setVerticalSpacing(2);
  // Or a slider would change its length as its value does.
  if (below_) grid->setColumnMinimumWidth(2, fontMetrics().horizontalAdvance("-0.00000000f"));
  for (const Slider& let : lets) {
    const auto row = static_cast<int>(2 * controls_.size());
    const Control& control = controls_.emplace_back(Control{
        let, new QSlider(Qt::Horizontal), new PlainLabel({}, Colour::Muted, TextSize::Small)});
    control.slider->setAccessibleName("Slider of " + let.name);
    control.slider->setToolTip(
        "The file runs again as this moves. A comment such as \"// 0 to 10\" on the line sets the "
        "ends.");
    grid->addWidget(new PlainLabel(let.name, Colour::Text, TextSize::Small, true), row, 0);
    grid->addWidget(control.value, row, 2, Qt::AlignRight);
    if (below_) {
      grid->addWidget(control.slider, row, 1);
    } else {
      grid->addWidget(control.slider, row + 1, 0, 1, 3);
    }
    connect(control.slider, &QSlider::sliderPressed, this, &LetSliders::beginDrag);
    connect(control.slider, &QSlider::sliderReleased, this, &LetSliders::endDrag);
    connect(control.slider, &QSlider::valueChanged, this,
            [this, at = controls_.size() - 1](int position) {
              if (pending_ != at) applyPending();
              pending_ = at;
              controls_[at].value->setText(controls_[at].let.prefix +
                                           controls_[at].let.literalAt(position));
              if (dragging_) {
                refresh();
              } else {
                applyPending();
              }
            });
  }
  grid->setRowStretch(grid->rowCount(), 1);
  if (QWidget* old = takeWidget())
    old->deleteLater();  // one of its sliders may be what called this
  setWidget(contents);
  fit();
  setHidden(lets.isEmpty());
}

void LetSliders::beginDrag() {
  if (!document_ || std::exchange(dragging_, true)) return;
  document_->joinEdits(true);
  run_.setScrubbing(true);
}

void LetSliders::endDrag() {
  if (!dragging_) return;
  applyPending();
  dragging_ = false;
  if (document_) document_->joinEdits(false);
  run_.setScrubbing(false);
  run_.runUnasked();
}

void LetSliders::applyPending() {
  const std::optional<qsizetype> at = std::exchange(pending_, std::nullopt);
  if (!at || !document_) return;
  const Control control = controls_[*at];
  for (const Slider& let : read()) {
    if (let.name != control.let.name) continue;
    const TextPosition start = document_->positionAt(let.span.offset);
    document_->apply({{start.line, start.column, static_cast<int>(let.span.length),
                       control.let.literalAt(control.slider->value())}});
    run_.runUnasked();
  }
}

}  // namespace kernelpad::ui
