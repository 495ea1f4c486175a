#pragma once

#include <QComboBox>
#include <QSplitter>
#include <QStackedWidget>

#include "ui/kit/chart.h"
#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/panes/history/changes_view.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_run.h"
#include "ui/state/history_keeper.h"

namespace kernelpad::ui {

/// The file's runs. Beside them are their times, or what changed for those that are selected.
class HistoryPane : public QStackedWidget {
 public:
  explicit HistoryPane(Context& context);

 protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void addCommands(Context& context);
  void refresh();
  void listRuns();
  void plotRuns();
  void showSelection();
  void restoreSelected();
  QString titleOf(qint64 id) const;
  RunRecord recordOfNow(const RunRecord& earlier) const;

  Workbench& workbench_;
  Commands& commands_;
  const CurrentCompile& compile_;
  const CurrentRun& run_;
  HistoryKeeper& history_;
  Placeholder* placeholder_;
  Table* table_;
  QComboBox* sides_ = nullptr;
  QStackedWidget* side_;
  QSplitter* halves_ = nullptr;
  Chart* chart_;
  ChangesView* changes_;
  /// The id of each point of each series.
  QList<QList<qint64>> plotted_;
  bool listing_ = false;
};

}  // namespace kernelpad::ui
