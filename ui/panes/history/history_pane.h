#pragma once

#include <QComboBox>
#include <QStackedWidget>

#include "ui/kit/chart.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/panes/history/changes_view.h"
#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

/// The file's runs. Beside them are their times, or what changed for those that are selected.
class HistoryPane : public QStackedWidget {
 public:
  HistoryPane(Session& session, const Actions& actions);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void listRuns();
  void plotRuns();
  void showSelection();
  void restoreSelected();
  QString titleOf(qint64 id) const;
  RunRecord recordOfNow(const RunRecord& earlier) const;

  Session& session_;
  const Actions& actions_;
  Placeholder* placeholder_;
  Table* table_;
  QComboBox* sides_ = nullptr;
  QStackedWidget* side_;
  Chart* chart_;
  ChangesView* changes_;
  /// The id of each point of each series.
  QList<QList<qint64>> plotted_;
  bool listing_ = false;
};

}  // namespace kernelpad::ui
