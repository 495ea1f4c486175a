#pragma once

#include <QActionGroup>
#include <QMenuBar>

namespace kernelpad::ui {

/// Every command of the window, each in a menu. Whoever carries one out connects to it.
/// The menu bar owns them all.
struct Actions {
  explicit Actions(QMenuBar& bar);

  QAction* newFile;
  QAction* open;
  /// It is filled as it is about to be shown.
  QMenu* recent;
  /// Each has its file's name as its data.
  QActionGroup* examples;
  QAction* save;
  QAction* saveAs;
  QAction* exportProgram;
  /// Each of these two groups has a file suffix as its data.
  QActionGroup* exportResult;
  QActionGroup* saveBuffer;
  QAction* exportSweep;
  QAction* closeFile;
  QAction* quit;

  QAction* undo;
  QAction* redo;
  QAction* cut;
  QAction* copy;
  QAction* paste;
  QAction* selectAll;
  QAction* find;
  QAction* replace;
  QAction* findNext;
  QAction* findPrevious;
  QAction* goToLine;
  QAction* toggleComment;
  QAction* complete;
  QAction* applyFix;
  QAction* settings;

  QAction* run;
  QAction* stop;
  QAction* live;
  QAction* sweep;
  QAction* usePoint;
  QAction* pin;
  QAction* pinSelected;
  QAction* unpin;
  QAction* restoreRun;
  QAction* sanitize;
  QAction* profile;
  QAction* nextProblem;
  /// Their data is a CacheState, a TimingMethod, and seconds.
  QActionGroup* caches;
  QActionGroup* timers;
  QActionGroup* timeLimits;

  QAction* stepForward;
  QAction* stepBack;
  QAction* restartWarp;
  QAction* playWarp;
  QAction* runToLine;
  QAction* runToBarrier;
  QAction* showFault;
  QAction* lineCosts;
  QAction* openLesson;
  QAction* showHint;
  QAction* showSolution;
  QAction* addCourse;
  QAction* removeCourse;
  QAction* present;
  QAction* guessFirst;
  QAction* copyPicture;
  QActionGroup* savePicture;

  QAction* pauseMonitor;
  QAction* record;
  QAction* openRecording;
  QAction* openSampleRecording;
  QAction* closeRecording;
  QAction* measure;
  QAction* copyProperties;
  QAction* exportProperties;
  QAction* addMachine;
  QAction* connectMachine;
  QAction* disconnectMachine;
  QAction* reconnectMachines;
  QAction* editMachine;
  QAction* removeMachine;

  QAction* showPlayground;
  QAction* showMonitor;
  QAction* showDevices;
  QAction* showArchitectures;
  QAction* showLessons;
  QAction* showMachines;
  QAction* showDoctor;
  /// Each has its Theme::Choice as its data.
  QActionGroup* themes;
  QAction* palette;
  QAction* leaveEditor;
  QAction* zoomIn;
  QAction* zoomOut;
  QAction* resetZoom;
  QAction* toggleFold;
  QAction* foldAll;
  QAction* unfoldAll;
  QAction* assemblyBeside;
  QAction* fitBuffer;
  /// It is filled by whoever has the panes.
  QMenu* panes;
  QAction* resetLayout;

  QAction* surveyAgain;
  QAction* about;
};

}  // namespace kernelpad::ui
