#include "ui/panes/warps/debug_commands.h"

#include "ui/kit/icons.h"
#include "ui/kit/window_part.h"
#include "ui/state/breakpoints.h"
#include "ui/state/debugger.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {
namespace {

class DebugCommands : public QObject, private WindowPart {
  using Kind = DebugMove::Kind;

 public:
  DebugCommands(Context& context, QObject& owner) : QObject(&owner), WindowPart(context) {
    addSteps();
    addSearches();
    connect(&debugger_, &Debugger::changed, this, &DebugCommands::enable);
    enable();
  }

 private:
  /// Gives whether the debugger was in sight already.
  bool bringIntoSight(const QString& pane) {
    const bool inSight = debugger_.isInSight("Warps") || debugger_.isInSight("Variables");
    if (!inSight) workbench_.show(pane);
    return inSight;
  }

  void addSteps() {
    const MenuSection menu = commands_.section("Warp", 1, this);
    const auto add = [&](const char* id, const Command& command, Kind kind, bool backward) {
      menu.add(id, command, [this, kind, backward] {
        if (!bringIntoSight("Warps")) return;
        if (debugger_.target().offersOnlyProgram()) {
          debugger_.debugProgram();
        } else if (debugger_.target().exists()) {
          debugger_.move({kind, backward});
        }
      });
    };
    add("stepForward",
        {"Step &Forward", {{"F10"}}, {}, "Run this line, with all that it calls", icon("forward")},
        Kind::Over, false);
    add("stepBack", {"Step &Back", {{"F9"}}, {}, "Go back to the line before", icon("back")},
        Kind::Over, true);
    add("stepInto",
        {"Step &Into a Call",
         {{"F12"}},
         {},
         "Step into the function that this line calls",
         icon("into")},
        Kind::Into, false);
    add("stepOut",
        {"Step &Out of the Call",
         {{"Shift+F12"}},
         {},
         "Run until this function has returned",
         icon("out")},
        Kind::Out, false);
    add("stepBackInto", {"Step Back Into a Call", {{"Ctrl+F12"}}}, Kind::Into, true);
    add("stepBackOut", {"Step Back Out of the Call", {{"Ctrl+Shift+F12"}}}, Kind::Out, true);
    menu.add("restartWarp", {.text = "Go to the &Start", .icon = icon("first")}, [this] {
      bringIntoSight("Warps");
      DebugPlace start = debugger_.view() != nullptr ? debugger_.view()->place : DebugPlace();
      start.step = 0;
      if (debugger_.target().exists()) debugger_.goTo(start);
    });
  }

  /// Lines are those of the text as it stands, so that must be the text that was run.
  void moveByLines(const DebugMove& move, const QString& pane) {
    bringIntoSight(pane);
    DebugTarget& target = debugger_.target();
    const Document& document = shown_.document();
    if (target.offersOnlyProgram() || target.isProgram()) {
      if (!target.chooseProgram()) {
        workbench_.notify(target.obstacleToProgram().first);
        return;
      }
    } else if (!target.isCurrent() && !document.resultIsCurrent()) {
      debugger_.awaitNextRun();
      if (!document.run() || !document.run()->busy()) commands_.action("run")->trigger();
    }
    debugger_.move(move);
  }

  void addSearches() {
    const MenuSection menu = commands_.section("Warp", 2, this);
    const auto toBreakpoint = [this](bool backward) {
      return [this, backward] {
        moveByLines(
            {.kind = Kind::ToBreakpoint, .backward = backward, .breakpoints = breakpoints_.all()},
            "Variables");
      };
    };
    menu.add("continueForward",
             {"Co&ntinue to a Breakpoint",
              {{"F4"}},
              {},
              "Continue to the next breakpoint, in any warp",
              icon("continue")},
             toBreakpoint(false));
    menu.add("continueBack",
             {"Continue Bac&kwards",
              {{"Shift+F4"}},
              {},
              "Go back to the last breakpoint, in any warp",
              icon("reverse")},
             toBreakpoint(true));
    menu.add("runToLine",
             {"Run to the Caret's &Line",
              {{"Ctrl+F10"}},
              "To line",
              "Run to the line that the caret is on"},
             [this] {
               const Document& document = shown_.document();
               moveByLines({.kind = Kind::ToLine, .line = {document.name(), document.caret().line}},
                           "Warps");
             });
    menu.add("runToBarrier",
             {"Run to the Next Ba&rrier",
              {{"Ctrl+Shift+F10"}},
              "To barrier",
              "Run to the next barrier, such as __syncthreads()"},
             [this] {
               bringIntoSight("Warps");
               if (debugger_.target().exists()) debugger_.move({Kind::ToBarrier});
             });
    menu.add("showFault",
             {"Go to the Fa&ult",
              {},
              "Watch it happen",
              "Open the step at which the simulator found it"},
             [this] {
               // Each time it goes on to the next, if there are several.
               const QList<Fault> faults = debugger_.target().faults();
               const DebugView* view = debugger_.view();
               fault_ = view != nullptr && view->isFault && bringIntoSight("Warps")
                            ? (fault_ + 1) % faults.size()
                            : 0;
               debugger_.move({.kind = Kind::ToFault, .fault = faults[fault_]});
               bringIntoSight("Warps");
             });
    menu.add(
        "otherThread",
        {"Go to the Other &Thread of the Race",
         {},
         "Other thread",
         "Go to the other of the two accesses that race"},
        [this] {
          const DebugView& view = *debugger_.view();
          debugger_.goTo(
              view.race[view.race.first().place == view.place ? view.race.size() - 1 : 0].place);
        });
    const MenuSection whole = commands_.section("Warp", 5, this);
    whole.add("debugProgram",
              {"&Debug the Program's Launches",
               {},
               "Debug the program",
               "Build and run it once more, in the simulator"},
              [this] {
                debugger_.debugProgram();
                if (debugger_.target().isProgram() && !bringIntoSight("Warps"))
                  workbench_.chooseLayout("Debug");
              });
    whole.add("stopDebugger", {"Stop the Debugger's Work", {}, "Stop"},
              [this] { debugger_.stop(); });
  }

  void enable() {
    commands_.action("showFault")->setEnabled(!debugger_.target().faults().isEmpty());
    commands_.action("otherThread")
        ->setEnabled(debugger_.view() != nullptr && !debugger_.view()->race.isEmpty());
    commands_.action("stopDebugger")->setEnabled(debugger_.busy());
  }

  const ShownResult& shown_ = context_.get<ShownResult>();
  const Breakpoints& breakpoints_ = context_.get<Breakpoints>();
  Debugger& debugger_ = context_.get<Debugger>();
  /// Among the target's faults, the last that was gone to.
  qsizetype fault_ = 0;
};

}  // namespace

void addDebugCommands(Context& context, QObject& owner) { new DebugCommands(context, owner); }

}  // namespace kernelpad::ui
