#pragma once

#include <QCheckBox>
#include <QLineEdit>

#include "core/analysis/process_history.h"
#include "core/ipc/monitor_client.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"

namespace kernelpad::ui {

/// The processes of all GPUs of all machines, with a filter, and the commands that end one.
class ProcessTable : public QWidget, private WindowPart {
  Q_OBJECT

 public:
  explicit ProcessTable(Context& context);

  /// `host` is the GPU whose machine's load is given.
  void present(const QList<GpuHistory>& gpus, const GpuSample& host);
  /// It stays chosen after it has ended.
  const std::optional<ProcessOnGpu>& chosen() const { return chosen_; }
  void choose(const std::optional<ProcessOnGpu>& process);
  /// In pixels, with which it would not have to scroll.
  int fullHeight() const;

 signals:
  void chosenChanged();

 private:
  struct Listed {
    ProcessOnGpu key;
    GpuProcess process;
  };

  void addCommands();
  void fill();
  bool passesFilter(const Listed& listed) const;
  /// Null if none is chosen, or that is no longer listed.
  const Listed* chosenListed() const;
  void showChoice();
  QString whyNone() const;
  void signalChosen(ProcessSignal signal);

  QLineEdit* filter_ = named("Filter the processes", new QLineEdit);
  QCheckBox* onlyOwn_ = named("Only my processes", new QCheckBox("Mine"));
  PlainLabel* summary_ = named("Processes and host", new PlainLabel({}, Colour::Muted));
  PlaceholderStack* states_ = new PlaceholderStack;
  Table* table_ = new Table("Processes", Table::Height::Scrolls);
  QList<QAction*> signalActions_;

  QList<GpuSample> gpus_;
  QString hostText_;
  /// A row's key is its place here.
  QList<Listed> listed_;
  QStringList words_;
  std::optional<ProcessOnGpu> chosen_;
  /// Its own worker, so that a signal does not wait for a reading.
  MonitorClient signaller_;
};

}  // namespace kernelpad::ui
