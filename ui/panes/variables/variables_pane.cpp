#include <QComboBox>
#include <QFileInfo>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>

#include "core/base/units.h"
#include "core/report/warp_text.h"
#include "core/source/watch_expression.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/kit/wrapping_bar.h"
#include "ui/panes/variables/lane_table.h"
#include "ui/panes/variables/value_grid.h"
#include "ui/state/debugger.h"

namespace kernelpad::ui {
namespace {

/// By expression, the lanes whose values are new. Empty unless both are of one call of one warp.
QHash<QString, quint32> changesBetween(const DebugView& before, const DebugView& now) {
  QHash<QString, quint32> changes;
  if (std::tie(before.place.launch, before.place.block, before.place.warp) !=
          std::tie(now.place.launch, now.place.block, now.place.warp) ||
      before.frames.size() - before.frame != now.frames.size() - now.frame ||
      before.frames[before.frame].function != now.frames[now.frame].function)
    return changes;
  for (const ShownValue& value : now.values) {
    const auto old = std::ranges::find(before.values, value.expression, &ShownValue::expression);
    for (int lane = 0; lane < value.texts.size(); ++lane) {
      const bool isNew = old == before.values.end()
                             ? value.kind == ShownValue::Kind::Local && value.depth == 0
                             : old->texts.value(lane) != value.texts[lane] &&
                                   old->states.value(lane) < ValueState::Elsewhere;
      if (isNew && value.states[lane] == ValueState::Known) changes[value.expression] |= 1U << lane;
    }
  }
  return changes;
}

/// The call stack, every variable in all lanes, and one of them in full.
class VariablesPane : public PlaceholderStack, private WindowPart {
 public:
  explicit VariablesPane(Context& context) : WindowPart(context) {
    setAccessibleName("Variables");
    commands_.section("Warp", 4, this)
        .add("whereSet",
             {"Where Was the Chosen &Value Set?",
              {},
              "Where set?",
              "Go back to the line and the thread that gave the chosen variable or element its "
              "value"},
             [this] { findOrigin(); });
    QWidget* contents = surface();
    QVBoxLayout* column = addColumn(*contents);
    addControls(*new WrappingBar(*column));
    remark_->setContentsMargins(kGrid, 0, kGrid, 2);
    column->addWidget(remark_);
    column->addWidget(makeRaceBar());
    auto* parts = new QSplitter(Qt::Vertical);
    parts->setChildrenCollapsible(false);
    parts->addWidget(table_);
    parts->addWidget(makeDetail());
    parts->setStretchFactor(0, 1);
    parts->setStretchFactor(1, 1);
    parts->setSizes({3000, 2000});
    column->addWidget(parts, 1);
    addWidget(contents);
    connectViews();
    connect(&debugger_, &Debugger::changed, this, &VariablesPane::refresh);
    refresh();
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { debugger_.setInSight("Variables", true); }
  void hideEvent(QHideEvent* /*event*/) override { debugger_.setInSight("Variables", false); }

 private:
  void addControls(QLayout& bar) {
    for (const char* id : {"continueBack", "continueForward", "stepInto", "stepOut"})
      addButton(bar, commands_.action(id))->setToolButtonStyle(Qt::ToolButtonIconOnly);
    calls_ = addChooser(
        bar, "Call stack",
        "The calls that led here, the innermost first. Choose one to see its variables.");
    calls_->setMaximumWidth(21 * kGrid);
    connect(calls_, &QComboBox::activated, &debugger_, &Debugger::chooseFrame);
    addButton(bar, commands_.action("whereSet"));
    watch_->setPlaceholderText("Watch…");
    watch_->setToolTip(
        "Type an expression, such as a[i] * 2, and press Return. Delete removes the chosen one.");
    watch_->setMaxLength(kLongestWatchExpression);
    watch_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    watch_->setMinimumWidth(9 * kGrid);
    bar.addWidget(watch_);
    connect(watch_, &QLineEdit::returnPressed, this, [this] {
      const QString text = watch_->text().trimmed();
      if (const Result<WatchExpression> parsed = parseWatchExpression(text); !parsed) {
        workbench_.notify(parsed.error().message);
        return;
      }
      watch_->clear();
      debugger_.setWatched(text, true);
      debugger_.chooseArray(text);
      table_->choose(text);
    });
  }

  QWidget* makeRaceBar() {
    QHBoxLayout* row = addRow(*raceBar_, {kGrid, 0, kGrid, 2}, kGrid);
    for (int index = 0; index < std::ssize(racers_); ++index) {
      QToolButton* button = racers_[index] = named(
          index == 0 ? "Earlier access of the race" : "Later access of the race", new QToolButton);
      button->setCheckable(true);
      button->setFont(textFont(TextSize::Small));
      button->setMaximumHeight(button->fontMetrics().height() + kGrid);
      row->addWidget(button);
      connect(button, &QToolButton::clicked, this,
              [this, index] { debugger_.goTo(debugger_.view()->race.value(index).place); });
    }
    row->addStretch();
    return raceBar_;
  }

  QWidget* makeDetail() {
    auto* heading = new QWidget;
    QHBoxLayout* row = addRow(*heading, {kGrid, 0, kGrid / 2, 0}, kGrid);
    reading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    row->addWidget(reading_, 1);
    fit_->setText("Fit");
    fit_->setFont(textFont(TextSize::Small));
    fit_->setToolTip(
        "Show the whole array at once, as colours from dark blue for the least to yellow for the "
        "greatest");
    fit_->setCheckable(true);
    fit_->setMaximumHeight(fit_->fontMetrics().height() + kGrid / 2);
    row->addWidget(fit_);
    connect(fit_, &QToolButton::toggled, grid_, &ValueGrid::setFitted);
    QVBoxLayout* column = addColumn(*detail_);
    column->addWidget(heading);
    column->addWidget(grid_, 1);
    return detail_;
  }

  void connectViews() {
    table_->onChosen = [this] {
      const ShownValue* value = table_->chosen();
      grid_->choose(-1);
      if (value != nullptr && value->isArray) debugger_.chooseArray(QString(value->expression));
      showDetail();
    };
    table_->onLane = [this](int lane) { debugger_.chooseLane(lane); };
    table_->onToggled = [this](const ShownValue& value) {
      debugger_.toggleParts(value.expression);
    };
    table_->onRemoved = [this](const ShownValue& value) {
      debugger_.setWatched(value.expression, false);
    };
    table_->onActivated = grid_->onActivated = [this] { findOrigin(); };
    grid_->onChosen = [this] {
      if (!showsArray_) debugger_.chooseLane(static_cast<int>(grid_->chosen()));
      showDetail();
    };
    grid_->describe = [this](qint64 index) { return sentenceOf(index); };
  }

  void findOrigin() {
    QString expression = table_->chosen() != nullptr ? table_->chosen()->expression : QString();
    if (showsArray_ && grid_->chosen() >= 0) expression = elementOf(grid_->chosen());
    if (expression.isEmpty() || debugger_.view() == nullptr) {
      workbench_.notify("First choose a variable or an element in the Variables pane.");
    } else {
      debugger_.move({.kind = DebugMove::Kind::ToOrigin, .expression = expression});
    }
  }

  void refresh() {
    const DebugView* view = debugger_.view();
    setEmpty(view == nullptr);
    if (view == nullptr) {
      shown_.reset();
      const auto [sentence, command] = debugger_.obstacle();
      setPlaceholder(sentence.isEmpty() ? "After a run, step through the code and see every "
                                          "variable here, for all 32 threads of a warp."
                                        : sentence,
                     command.isEmpty() ? nullptr : commands_.action(command));
      return;
    }
    // Painting the same step again would only hold up the next.
    if (!isVisible() || (debugger_.busy() && shown_ && shown_->place == view->place)) return;
    LaneTable::Contents contents{
        view->values,    {}, table_->contents().changed, view->step.active, view->step.live,
        view->place.lane};
    DebugPlace before = shown_ ? shown_->place : DebugPlace();
    before.lane = view->place.lane;
    if (!shown_ || before != view->place || shown_->frame != view->frame)
      contents.changed = shown_ ? changesBetween(*shown_, *view) : QHash<QString, quint32>();
    for (const ShownValue& value : view->values)
      if (debugger_.showsPartsOf(value.expression)) contents.expanded << value.expression;
    shown_ = *view;
    table_->present(std::move(contents));
    showCalls(*view);
    showRemark(*view);
    showDetail();
  }

  void showCalls(const DebugView& view) {
    QStringList calls;
    for (const CallFrame& frame : view.frames) {
      const bool isMain = debugger_.target().document() != nullptr &&
                          frame.at.file == debugger_.target().document()->name();
      calls << QString("%1, line %2%3")
                   .arg(frame.function, QString::number(frame.at.line),
                        isMain ? QString() : " of " + QFileInfo(frame.at.file).fileName());
    }
    if (std::exchange(listedCalls_, calls) != calls) {
      calls_->clear();
      calls_->addItems(calls);
    }
    if (!debugger_.busy()) calls_->setCurrentIndex(static_cast<int>(view.frame));
  }

  void showRemark(const DebugView& view) {
    const QString stale =
        debugger_.target().isCurrent() ? QString() : "The text has changed since this run.";
    remark_->present(
        QStringList{view.remark, debugger_.whyNoVariables(), stale}.join(' ').simplified());
    const Colour calm = view.remark.isEmpty() ? Colour::Muted : Colour::Accent;
    remark_->setColour(view.isFault ? Colour::Bad : calm);
    raceBar_->setVisible(view.race.size() == std::ssize(racers_));
    for (int index = 0; !raceBar_->isHidden() && index < view.race.size(); ++index) {
      const RacingStep& racer = view.race[index];
      const bool sameBlock = view.race[0].place.block == view.race[1].place.block;
      racers_[index]->setText(
          QString("Thread %1%2 %3, line %4")
              .arg(phrases::index(racer.place.warp * kLanesInWarp + racer.place.lane,
                                  view.launch.block),
                   sameBlock ? QString()
                             : " of block " + phrases::index(racer.place.block, view.launch.grid),
                   racer.writes ? "writes" : "reads", QString::number(racer.line)));
      racers_[index]->setChecked(racer.place == view.place);
    }
  }

  QString elementOf(qint64 index) const {
    return grid_->contents().subject + subscriptsOf(index, grid_->contents().extents);
  }

  QString inLane(qint64 lane) const {
    const qint64 thread = shown_->place.warp * kLanesInWarp + lane;
    return QString(" in lane %1").arg(lane) +
           (thread < shown_->launch.block.volume()
                ? " (thread " + phrases::index(thread, shown_->launch.block) + ')'
                : QString());
  }

  /// Of a cell of the grid.
  QString sentenceOf(qint64 index) const {
    const ValueGrid::Contents& cells = grid_->contents();
    if (!shown_) return {};
    if (!showsArray_)
      return phrases::valueSentence(cells.subject, cells.states[index], cells.texts[index],
                                    inLane(index));
    return phrases::valueSentence(
        elementOf(index), cells.states[index], cells.texts[index],
        shown_->array && shown_->array->shared ? QString() : inLane(shown_->place.lane));
  }

  /// The chosen value in every lane, or the chosen array. With neither, a shared array.
  void showDetail() {
    if (!shown_) return;
    const ShownValue* value = table_->chosen();
    const std::optional<ShownArray>& array = shown_->array;
    const bool showsLanes = value != nullptr && !value->isArray && value->error.isEmpty();
    showsArray_ = !showsLanes && array;
    detail_->setVisible(showsLanes || showsArray_);
    fit_->setVisible(showsArray_);
    if (showsLanes) {
      fit_->setChecked(false);
      grid_->present({value->expression, {kLanesInWarp}, value->states, value->texts, {}, "Lane"});
      grid_->choose(shown_->place.lane);
      reading_->setText(sentenceOf(shown_->place.lane) + " Its type is " + value->type + '.');
    } else if (showsArray_) {
      grid_->present(
          {array->expression, array->extents, array->states, array->texts, array->touched});
      reading_->setText(grid_->chosen() >= 0 ? sentenceOf(grid_->chosen()) : headingOf(*array));
    }
  }

  QString headingOf(const ShownArray& array) const {
    QString text = array.expression + ", of type " + array.type +
                   (array.shared ? ", which the block shares" : inLane(shown_->place.lane)) + '.';
    if (productOf(array.extents) > array.texts.size())
      text += " Its first " + units::counted(array.texts.size(), "element") + " are shown.";
    return array.touched.isEmpty() ? text : text + " This line touches the outlined elements.";
  }

  Debugger& debugger_ = context_.get<Debugger>();
  QComboBox* calls_ = nullptr;
  QStringList listedCalls_;
  QLineEdit* watch_ = named("Expression to watch", new QLineEdit);
  PlainLabel* remark_ = named("Remark of the debugger", paragraph(Colour::Accent, TextSize::Small));
  QWidget* raceBar_ = new QWidget;
  std::array<QToolButton*, 2> racers_{};
  LaneTable* table_ = new LaneTable;
  QWidget* detail_ = new QWidget;
  PlainLabel* reading_ = named("Chosen value", new PlainLabel({}, Colour::Text, TextSize::Small));
  QToolButton* fit_ = named("Fit the array", new QToolButton);
  ValueGrid* grid_ = new ValueGrid;
  std::optional<DebugView> shown_;
  bool showsArray_ = false;
};

const Registration<VariablesPane> kVariablesPane(PaneInfo{
    .title = "&Variables", .order = 55, .tall = true});

}  // namespace
}  // namespace kernelpad::ui
