#pragma once

#include <QSet>

#include <deque>

#include "ui/state/debug_target.h"

namespace kernelpad::ui {

class Documents;
class Workbench;

/// Where stepping stands, and what is seen there. It marks that line in each open document. Moves
/// wait their turn, so none is lost while the debug build is being made.
class Debugger : public QObject {
  Q_OBJECT

 public:
  explicit Debugger(Context& context);

  /// Null while there is none.
  const DebugView* view() const { return view_ ? &*view_ : nullptr; }
  DebugTarget& target() const { return target_; }
  /// Why there is no view, and the id of the command that helps. Either may be empty.
  std::pair<QString, QString> obstacle() const;
  const QString& whyNoVariables() const { return client_.whyNoVariables(); }
  bool busy() const { return phase_ == Phase::Opening || asking_; }

  /// It works only while a pane of it is in sight, or once it is told to move.
  void setInSight(const QString& pane, bool inSight);
  bool isInSight(const QString& pane) const { return inSight_.contains(pane); }

  /// One that leads nowhere says so in the status bar. `done` hears that sentence, or the remark.
  void move(const DebugMove& move, const std::function<void(const QString&)>& done = {});
  void goTo(const DebugPlace& place);
  /// `done` hears who last wrote the element in the shown variant, or why nobody did.
  void findWriter(const BufferInfo& buffer, qint64 element,
                  const std::function<void(const QString&)>& done = {});
  void debugProgram();
  /// Moves from now on are for the result that is about to replace this one.
  void awaitNextRun();
  /// Ends a build or a search that is under way.
  void stop();

  void chooseLane(int lane);
  void chooseFrame(qint64 frame);
  /// Each takes the expression of a value.
  void chooseArray(const QString& expression);
  void toggleParts(const QString& expression);
  void setWatched(const QString& expression, bool watched);
  bool showsPartsOf(const QString& expression) const {
    return query_.expanded.contains(expression);
  }

  /// `done` hears of an expression on a line of one of the calls' functions, if it has a value
  /// there.
  void evaluate(const Document& document, int line, const QString& expression,
                const std::function<void(const ShownValue&)>& done);

 signals:
  void changed();

 private:
  enum class Phase { Closed, Opening, Open, Failed, Outdated };

  /// It is made into a question when its turn comes.
  struct Order {
    std::function<void(DebugQuery&)> adjust;
    std::function<void(const QString&)> done;
    /// A later one that is so too takes its place.
    bool isFleeting = false;
  };

  void restart();
  void enqueue(Order order);
  void lookAgain();
  void proceed();
  void take(const Result<DebugView>& answer, const DebugQuery& asked, const Order& order);
  void keepRemark(DebugView& view, DebugMove::Kind move);
  void announce();

  Workbench& workbench_;
  const Documents& documents_;
  DebugTarget& target_;
  DebugClient client_;
  Phase phase_ = Phase::Closed;
  QString failure_;
  QSet<QString> inSight_;
  /// It has been told to move, so its line is marked even with no pane in sight.
  bool told_ = false;
  std::deque<Order> orders_;
  bool asking_ = false;
  /// Rises whenever answers that are on their way must be dropped.
  int generation_ = 0;
  DebugQuery query_;
  std::optional<DebugView> view_;
  /// The last that a move had something to say of.
  std::optional<DebugView> remarked_;
};

}  // namespace kernelpad::ui
