#include "ui/state/debugger.h"

#include "core/report/phrases.h"
#include "ui/kit/workbench.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {
namespace {

/// A key that is held down must not leave the debugger far behind.
constexpr size_t kMostWaitingOrders = 16;

bool isSameStep(DebugPlace one, const DebugPlace& other) {
  one.lane = other.lane;
  return one == other;
}

}  // namespace

Debugger::Debugger(Context& context)
    : workbench_(context.get<Workbench>()),
      documents_(context.get<Documents>()),
      target_(context.get<DebugTarget>()) {
  connect(&target_, &DebugTarget::replaced, this, &Debugger::restart);
  connect(&target_, &DebugTarget::changed, this, &Debugger::proceed);
  // Moves that wait for a run are for the text and the tab that they were given in.
  connectAll(&documents_, {&Documents::edited, &Documents::currentChanged}, this, [this] {
    if (phase_ == Phase::Closed || phase_ == Phase::Outdated) orders_.clear();
    announce();
  });
}

void Debugger::restart() {
  if (phase_ != Phase::Closed && phase_ != Phase::Outdated) {
    orders_.clear();
    told_ = false;
    client_.close();
  }
  ++generation_;
  phase_ = Phase::Closed;
  asking_ = false;
  view_.reset();
  remarked_.reset();
  query_.place = {};
  query_.frame = 0;
  proceed();
}

void Debugger::awaitNextRun() {
  client_.close();
  ++generation_;
  phase_ = Phase::Outdated;
  asking_ = false;
  orders_.clear();
  view_.reset();
}

void Debugger::stop() {
  if (!busy()) return;
  client_.close();
  ++generation_;
  asking_ = false;
  orders_.clear();
  // A program's launches have gone with the worker.
  if (phase_ == Phase::Opening || target_.isProgram() || !view_) {
    phase_ = Phase::Failed;
    failure_ = "The debugger was stopped.";
    view_.reset();
  }
  announce();
}

std::pair<QString, QString> Debugger::obstacle() const {
  if (!target_.exists() || phase_ == Phase::Outdated) return target_.obstacle();
  if (phase_ == Phase::Failed) return {failure_, "restartWarp"};
  if (phase_ == Phase::Opening && target_.isProgram())
    return {"Building the program for the debugger, and running it…", "stopDebugger"};
  return {phase_ == Phase::Opening ? "Compiling for the debugger…" : "Following the warp…",
          "stopDebugger"};
}

void Debugger::setInSight(const QString& pane, bool inSight) {
  if (inSight) {
    inSight_.insert(pane);
  } else {
    inSight_.remove(pane);
    told_ = false;
  }
  proceed();
}

void Debugger::enqueue(Order order) {
  if (target_.offersOnlyProgram() && !target_.chooseProgram()) return;
  if (phase_ == Phase::Failed) phase_ = Phase::Closed;
  if (order.isFleeting && !orders_.empty() && orders_.back().isFleeting) orders_.pop_back();
  if (orders_.size() < kMostWaitingOrders) orders_.push_back(std::move(order));
  told_ = true;
  proceed();
}

void Debugger::proceed() {
  const bool wanted = !inSight_.isEmpty() || !orders_.empty();
  if (wanted) target_.want();
  if (wanted && phase_ == Phase::Closed && target_.exists()) {
    phase_ = Phase::Opening;
    const QList<Fault> faults = target_.faults();
    DebugMove first;
    // A move that was asked for has its own aim, and counts from the warp's start.
    if (orders_.empty() && !faults.isEmpty() && !faults[0].warning)
      first = {.kind = DebugMove::Kind::ToFault, .fault = faults[0]};
    orders_.push_front({[first](DebugQuery& query) { query.move = first; }});
    target_.open(client_, [this, asked = generation_](const Result<void>& opened) {
      if (asked != generation_) return;
      phase_ = opened ? Phase::Open : Phase::Failed;
      if (!opened) failure_ = phrases::problem(opened.error());
      if (!opened) orders_.clear();
      proceed();
    });
  }
  if (phase_ == Phase::Open && !asking_ && !orders_.empty()) {
    const Order order = std::move(orders_.front());
    orders_.pop_front();
    DebugQuery query = query_;
    if (order.adjust) order.adjust(query);
    asking_ = true;
    client_.ask(query, [this, query, order, asked = generation_](const Result<DebugView>& answer) {
      if (asked == generation_) take(answer, query, order);
    });
  }
  announce();
}

void Debugger::take(const Result<DebugView>& answer, const DebugQuery& asked, const Order& order) {
  asking_ = false;
  QString sentence;
  if (answer) {
    view_ = *answer;
    sentence = view_->remark;
    keepRemark(*view_, asked.move.kind);
    query_.place = view_->place;
    query_.frame = view_->frame;
  } else {
    sentence = phrases::problem(answer.error());
    const bool leadsNowhere = answer.error().cause == Problem::Cause::Usage;
    if (!view_ && leadsNowhere && asked.move.kind == DebugMove::Kind::ToFault) {
      orders_.push_front({});
    } else if (!view_) {
      phase_ = Phase::Failed;
      failure_ = sentence;
      for (const Order& dropped : std::exchange(orders_, {}))
        if (dropped.done) dropped.done(sentence);
    }
    if (!order.done) workbench_.notify(sentence);
  }
  if (order.done) order.done(sentence);
  proceed();
}

/// It stays with its step, and with the other step of a race, while the user looks around there.
void Debugger::keepRemark(DebugView& view, DebugMove::Kind move) {
  if (move != DebugMove::Kind::Stay && !view.remark.isEmpty()) remarked_ = view;
  if (!remarked_) return;
  const auto isHere = [&](const DebugPlace& place) { return isSameStep(place, view.place); };
  if (isHere(remarked_->place) || std::ranges::any_of(remarked_->race, isHere, &RacingStep::place))
    std::tie(view.remark, view.isFault, view.race) =
        std::tie(remarked_->remark, remarked_->isFault, remarked_->race);
}

void Debugger::announce() {
  const bool marks = view_ && (told_ || !inSight_.isEmpty()) && target_.isCurrent();
  const QList<CallFrame> frames = marks ? view_->frames.mid(view_->frame) : QList<CallFrame>();
  for (Document* document : documents_.all()) {
    const auto own = std::ranges::find(frames, document->name(),
                                       [](const CallFrame& frame) { return frame.at.file; });
    const int line = own != frames.end() ? own->at.line : 0;
    if (line != document->stepLine()) document->markStep(line);
  }
  emit changed();
}

void Debugger::move(const DebugMove& move, const std::function<void(const QString&)>& done) {
  enqueue({[move](DebugQuery& query) { query.move = move; }, done});
}

void Debugger::goTo(const DebugPlace& place) {
  enqueue({[place](DebugQuery& query) {
             query.place = place;
             query.frame = 0;
           },
           {},
           true});
}

void Debugger::findWriter(const BufferInfo& buffer, qint64 element,
                          const std::function<void(const QString&)>& done) {
  target_.want();
  const auto other = std::make_shared<bool>(false);
  const auto adjust = [=, this](DebugQuery& query) {
    const QList<BufferInfo> own =
        target_.run() != nullptr ? target_.run()->buffers : QList<BufferInfo>();
    const auto same = std::ranges::find(own, buffer.name, &BufferInfo::name);
    *other = same == own.end() || same->dimensions != buffer.dimensions;
    if (!*other)
      query.move = {.kind = DebugMove::Kind::ToWriter, .buffer = buffer.name, .element = element};
  };
  const auto tell = [=, this](QString sentence) {
    if (*other)
      sentence = "Only the simulator knows who wrote " +
                 BufferCheck{buffer.name, buffer.dimensions}.elementName(element) +
                 ", and it has another size there. Choose it as the device.";
    if (done) done(sentence);
    if (!done) workbench_.notify(sentence);
  };
  if (const QString why = target_.exists() ? QString() : target_.refusal(); !why.isEmpty()) {
    tell(why);
  } else {
    enqueue({adjust, tell});
  }
}

void Debugger::debugProgram() {
  if (!target_.chooseProgram()) workbench_.notify(target_.obstacleToProgram().first);
  if (phase_ == Phase::Failed) phase_ = Phase::Closed;
  proceed();
}

void Debugger::lookAgain() {
  if (view_ && (orders_.empty() || orders_.back().adjust)) enqueue({});
}

void Debugger::chooseLane(int lane) {
  if (!view_) return;
  query_.place.lane = view_->place.lane = lane;
  enqueue({[lane](DebugQuery& query) { query.place.lane = lane; }});
}

void Debugger::chooseFrame(qint64 frame) {
  if (view_) enqueue({[frame](DebugQuery& query) { query.frame = frame; }});
}

void Debugger::chooseArray(const QString& expression) {
  if (std::exchange(query_.array, expression) != expression) lookAgain();
}

void Debugger::toggleParts(const QString& expression) {
  if (!query_.expanded.removeOne(expression)) query_.expanded << expression;
  lookAgain();
}

void Debugger::setWatched(const QString& expression, bool watched) {
  query_.watches.removeAll(expression);
  if (watched) query_.watches << expression;
  lookAgain();
}

void Debugger::evaluate(const Document& document, int line, const QString& expression,
                        const std::function<void(const ShownValue&)>& done) {
  if (!view_ || busy() || !target_.isCurrent() || (!told_ && inSight_.isEmpty())) return;
  // On a line of another function, the same name is another variable.
  const auto holdsLine = [&](const CallFrame& frame) {
    return frame.at.file == document.name() && line >= frame.firstLine && line <= frame.lastLine;
  };
  const QList<CallFrame>& frames = view_->frames;
  const auto frame = holdsLine(frames[view_->frame]) ? frames.begin() + view_->frame
                                                     : std::ranges::find_if(frames, holdsLine);
  if (frame == frames.end()) return;
  client_.ask(
      {.place = view_->place, .frame = frame - frames.begin(), .watches = {expression}},
      [this, done](const Result<DebugView>& answer) {
        if (answer && view_ && answer->place == view_->place && !answer->values.isEmpty() &&
            answer->values[0].error.isEmpty())
          done(answer->values[0]);
      },
      DebugClient::Purpose::Hover);
}

}  // namespace kernelpad::ui
