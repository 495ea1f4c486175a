#include "ui/shell/actions.h"

#include <QDir>

#include "core/model/request.h"
#include "ui/kit/icons.h"

namespace kernelpad::ui {
namespace {

QAction* addCommand(QMenu* menu, const QString& text, const QList<QKeySequence>& keys = {}) {
  QAction* action = menu->addAction(text);
  action->setShortcuts(keys);
  action->setIconVisibleInMenu(false);
  if (!keys.isEmpty())
    action->setToolTip(action->iconText() + " (" + keys.first().toString(QKeySequence::NativeText) +
                       ')');
  return action;
}

/// A submenu of which one is chosen, at first the one at `initial`.
template <class Value>
QActionGroup* addChoices(QMenu* menu, const QString& title,
                         std::initializer_list<std::pair<const char*, Value>> choices,
                         int initial = 0) {
  QMenu* submenu = menu->addMenu(title);
  auto* group = new QActionGroup(submenu);
  for (const auto& [text, value] : choices) {
    QAction* action = group->addAction(submenu->addAction(text));
    action->setCheckable(true);
    action->setData(static_cast<int>(value));
  }
  group->actions().at(initial)->setChecked(true);
  return group;
}

QActionGroup* addFormats(QMenu* menu, const QString& subject, const QStringList& suffixes) {
  auto* group = new QActionGroup(menu);
  for (const QString& suffix : suffixes)
    group
        ->addAction(
            menu->addAction(subject + " as " + (suffix == "npy" ? ".npy" : suffix.toUpper()) + "…"))
        ->setData(suffix);
  menu->addSeparator();
  return group;
}

/// `brief` is what a button says.
QAction* addCommand(QMenu* menu, const QString& text, const char* brief, const QString& toolTip,
                    const QList<QKeySequence>& keys = {}) {
  QAction* action = addCommand(menu, text, keys);
  action->setIconText(brief);
  action->setToolTip(
      toolTip +
      (keys.isEmpty() ? QString() : " (" + keys.first().toString(QKeySequence::NativeText) + ')'));
  return action;
}

QActionGroup* addExamples(QMenu* menu) {
  QMenu* submenu = menu->addMenu("Open &Example");
  auto* group = new QActionGroup(submenu);
  for (const QString& name : QDir(":/kernels").entryList(QDir::Files))
    group->addAction(submenu->addAction(name))->setData(name);
  return group;
}

}  // namespace

Actions::Actions(QMenuBar& bar) {
  QMenu* menu = bar.addMenu("&File");
  newFile = addCommand(menu, "&New", {QKeySequence::New});
  open = addCommand(menu, "&Open…", {QKeySequence::Open});
  recent = menu->addMenu("Open &Recent");
  examples = addExamples(menu);
  menu->addSeparator();
  save = addCommand(menu, "&Save", {QKeySequence::Save});
  saveAs = addCommand(menu, "Save &As…", {{"Ctrl+Shift+S"}});
  QMenu* exports = menu->addMenu("Ex&port");
  exportProgram = addCommand(exports, "As a &Program for nvcc…");
  exports->addSeparator();
  exportResult = addFormats(exports, "Result", {"html", "json", "csv"});
  saveBuffer = addFormats(exports, "Buffer", {"npy", "csv", "png"});
  savePicture = addFormats(exports, "Chart or Warp", {"png", "svg"});
  exportSweep = addCommand(exports, "&Sweep…", "Export…", "Write the points as CSV or JSON");
  menu->addSeparator();
  closeFile = addCommand(menu, "&Close", {{"Ctrl+W"}});
  quit = addCommand(menu, "&Quit", {{"Ctrl+Q"}});

  menu = bar.addMenu("&Edit");
  undo = addCommand(menu, "&Undo", {QKeySequence::Undo});
  redo = addCommand(menu, "&Redo", {{"Ctrl+Shift+Z"}});
  menu->addSeparator();
  cut = addCommand(menu, "Cu&t", {QKeySequence::Cut});
  copy = addCommand(menu, "&Copy", {QKeySequence::Copy});
  copyPicture = addCommand(menu, "Copy C&hart or Warp", {{"Ctrl+Shift+C"}});
  paste = addCommand(menu, "&Paste", {QKeySequence::Paste});
  selectAll = addCommand(menu, "Select &All", {QKeySequence::SelectAll});
  menu->addSeparator();
  find = addCommand(menu, "&Find…", {{"Ctrl+F"}});
  replace = addCommand(menu, "R&eplace…", {{"Ctrl+H"}});
  findNext = addCommand(menu, "Find &Next", {{"F3"}});
  findPrevious = addCommand(menu, "Find Pre&vious", {{"Shift+F3"}});
  goToLine = addCommand(menu, "&Go to Line…", {{"Ctrl+G"}});
  menu->addSeparator();
  toggleComment = addCommand(menu, "Toggle Co&mment", {{"Ctrl+/"}});
  complete = addCommand(menu, "Complete &Word", {{"Ctrl+Space"}});
  applyFix = addCommand(menu, "Apply Fi&x", {{"Ctrl+."}});
  applyFix->setIconText("Fix it");
  menu->addSeparator();
  settings = addCommand(menu, "&Settings…", {{"Ctrl+,"}});

  menu = bar.addMenu("&Run");
  run = addCommand(menu, "&Run", {{"Ctrl+Return"}, {"Ctrl+Enter"}, {"F5"}});
  run->setIcon(icon("run", Colour::OnAccent));
  stop = addCommand(menu, "&Stop", {{"Escape"}});
  stop->setIcon(icon("stop", Colour::Bad));
  live = addCommand(menu, "&Live", {{"Ctrl+L"}});
  live->setIcon(icon("live"));
  live->setCheckable(true);
  live->setToolTip("Run after every edit that compiles (Ctrl+L)");
  menu->addSeparator();
  sweep = addCommand(menu, "S&weep", "Sweep", "Check and time every combination of the tune lines",
                     {{"Ctrl+Shift+Return"}, {"F6"}});
  usePoint = addCommand(menu, "&Use the Sweep's Best or Selected Point", "Use the best",
                        "Write its values into the file, and run it");
  menu->addSeparator();
  pin = addCommand(menu, "Pin This Run as the &Baseline", "Pin as baseline",
                   "Time every later run against this one, and not against the last try",
                   {{"Ctrl+Shift+B"}});
  pinSelected = addCommand(menu, "Pin the Run Selected in &History", "Pin",
                           "Time every later run against this one");
  unpin =
      addCommand(menu, "Un&pin the Baseline", "Unpin", "Compare each run with the last try again");
  restoreRun = addCommand(menu, "Rest&ore the Run Selected in History", "Restore",
                          "Put its text in the editor. Undo brings yours back");
  menu->addSeparator();
  sanitize = addCommand(menu, "Run under compute-saniti&zer", "Run the sanitizer",
                        "Run it again under compute-sanitizer, and mark the lines at fault");
  profile = addCommand(menu, "Pro&file with Nsight Compute…", "Profile…",
                       "Write an Nsight Compute report of this variant");
  menu->addSeparator();
  caches = addChoices<CacheState>(menu, "&Cache",
                                  {{"Cold L2", CacheState::Cold}, {"Warm L2", CacheState::Warm}});
  timers = addChoices<TimingMethod>(
      menu, "&Timer", {{"CUPTI", TimingMethod::Cupti}, {"Events", TimingMethod::Events}});
  timeLimits = addChoices<int>(
      menu, "Time L&imit", {{"2 s", 2}, {"10 s", 10}, {"1 minute", 60}, {"10 minutes", 600}}, 1);
  menu->addSeparator();
  nextProblem = addCommand(menu, "&Next Problem", {{"F8"}});

  menu = bar.addMenu("&Warp");
  stepForward = addCommand(menu, "Step &Forward", {{"F10"}});
  stepForward->setIcon(icon("forward"));
  stepBack = addCommand(menu, "Step &Back", {{"F9"}});
  stepBack->setIcon(icon("back"));
  restartWarp = addCommand(menu, "Go to the &Start");
  restartWarp->setIcon(icon("first"));
  playWarp = addCommand(menu, "&Play");
  playWarp->setIcon(icon("run"));
  playWarp->setCheckable(true);
  runToLine = addCommand(menu, "Run to the Caret's &Line", "To line",
                         "Run to the line that the caret is on", {{"Ctrl+F10"}});
  runToBarrier = addCommand(menu, "Run to the Next Ba&rrier", "To barrier",
                            "Run to the next barrier", {{"Ctrl+Shift+F10"}});
  showFault = addCommand(menu, "Go to the Fa&ult", "Watch it happen",
                         "Open the step at which the simulator found it");
  menu->addSeparator();
  lineCosts = addCommand(menu, "Line &Costs in the Margin");
  lineCosts->setCheckable(true);
  lineCosts->setChecked(true);

  menu = bar.addMenu("&Teach");
  openLesson = addCommand(menu, "&Open a Copy of the Lesson", "Open a copy",
                          "Open a copy of this file in the Playground");
  showHint = addCommand(menu, "Show the &Hint", "Hint", "Show this exercise's hint");
  showSolution = addCommand(menu, "Show the &Solution", "Solution",
                            "Show this exercise's solution in its place");
  addCourse = addCommand(menu, "&Add a Course…", "Add a course…",
                         "List the .cu files of a folder as lessons");
  removeCourse = addCommand(menu, "&Remove the Course", "Remove the course",
                            "Take it off the list. Its files stay");
  menu->addSeparator();
  present = addCommand(menu, "&Present", "Leave", "Full screen, with large type", {{"F11"}});
  guessFirst = addCommand(menu, "Let the Class &Guess First", "Guess first",
                          "While presenting, hide each variant's result until it is revealed");
  for (QAction* action : {showHint, showSolution, present, guessFirst}) action->setCheckable(true);

  menu = bar.addMenu("&GPU");
  pauseMonitor = addCommand(menu, "&Pause the Monitor");
  pauseMonitor->setIconText("Pause");
  pauseMonitor->setIcon(icon("pause"));
  pauseMonitor->setCheckable(true);
  record = addCommand(menu, "&Record…");
  record->setIcon(icon("record", Colour::Bad));
  record->setCheckable(true);
  openRecording = addCommand(menu, "&Open Recording…");
  openRecording->setIconText("Open recording…");
  openSampleRecording = addCommand(menu, "Open the &Sample Recording");
  openSampleRecording->setIconText("Show a recording of a real GPU");
  closeRecording = addCommand(menu, "&Close Recording");
  closeRecording->setIconText("Close recording");
  menu->addSeparator();
  measure = addCommand(menu, "&Measure Ceilings");
  measure->setIconText("Measure");
  copyProperties = addCommand(menu, "Cop&y Properties");
  copyProperties->setIconText("Copy");
  exportProperties = addCommand(menu, "&Export Properties…");
  exportProperties->setIconText("Export…");
  menu->addSeparator();
  addMachine =
      addCommand(menu, "&Add a Machine…", "Add a machine…", "Use GPUs that are somewhere else");
  connectMachine = addCommand(menu, "Co&nnect the Selected Machine", "Connect",
                              "Run its command, and find its GPUs");
  disconnectMachine = addCommand(menu, "&Disconnect the Selected Machine", "Disconnect",
                                 "End its command, or leave its queue");
  reconnectMachines = addCommand(menu, "Connect the Monitor's Machines A&gain", "Connect again",
                                 "Connect the machines whose readings have stopped");
  editMachine =
      addCommand(menu, "Ed&it the Selected Machine…", "Edit…", "Change its name or its command");
  removeMachine =
      addCommand(menu, "Remo&ve the Selected Machine", "Remove", "Take it off the list");

  menu = bar.addMenu("&View");
  showPlayground = addCommand(menu, "&Playground", {{"Ctrl+1"}});
  showPlayground->setIcon(icon("playground"));
  showMonitor = addCommand(menu, "&Monitor", {{"Ctrl+2"}});
  showMonitor->setIcon(icon("monitor"));
  showDevices = addCommand(menu, "De&vices", {{"Ctrl+3"}});
  showDevices->setIcon(icon("devices"));
  showArchitectures = addCommand(menu, "&Architectures", {{"Ctrl+4"}});
  showArchitectures->setIcon(icon("architectures"));
  showLessons = addCommand(menu, "L&essons", {{"Ctrl+5"}});
  showLessons->setIcon(icon("lessons"));
  showMachines = addCommand(menu, "Mac&hines", {{"Ctrl+6"}});
  showMachines->setIcon(icon("machines"));
  showDoctor = addCommand(menu, "&Doctor", {{"Ctrl+9"}});
  showDoctor->setIcon(icon("doctor"));
  menu->addSeparator();
  palette = addCommand(menu, "&Command Palette…", {{"Ctrl+Shift+P"}});
  leaveEditor = addCommand(menu, "Move the Focu&s Out of or Into the Editor", {{"F7"}});
  menu->addSeparator();
  zoomIn = addCommand(menu, "Zoom &In", {{"Ctrl++"}, {"Ctrl+="}});
  zoomOut = addCommand(menu, "Zoom &Out", {{"Ctrl+-"}});
  resetZoom = addCommand(menu, "Reset &Zoom", {{"Ctrl+0"}});
  toggleFold = addCommand(menu, "&Fold or Unfold", {{"Ctrl+M"}});
  foldAll = addCommand(menu, "Fo&ld All");
  unfoldAll = addCommand(menu, "Unfold All");
  menu->addSeparator();
  assemblyBeside = addCommand(menu, "Assembly &Beside the Code", {{"Ctrl+B"}});
  assemblyBeside->setIconText("Beside");
  assemblyBeside->setCheckable(true);
  fitBuffer = addCommand(menu, "Fit the B&uffer to Its Pane", "Fit", "Show the whole buffer");
  panes = menu->addMenu("Pa&ne");
  themes = addChoices<Theme::Choice>(menu, "&Theme",
                                     {{"System", Theme::Choice::System},
                                      {"Light", Theme::Choice::Light},
                                      {"Dark", Theme::Choice::Dark}});
  resetLayout = addCommand(menu, "&Reset Layout");

  menu = bar.addMenu("&Help");
  surveyAgain = addCommand(menu, "&Check This Machine Again");
  surveyAgain->setIconText("Check again");
  about = addCommand(menu, "&About Kernelpad");
}

}  // namespace kernelpad::ui
