#pragma once

#include <QComboBox>
#include <QSpinBox>
#include <QToolButton>

#include "core/model/result.h"
#include "ui/panes/buffers/buffer_view.h"

namespace kernelpad::ui {

/// In the order of kViews.
enum class ViewKind { Table, Plot, Histogram, HeatMap, Image };

/// The controls that say which buffer is shown, and how.
class BufferChooser : public QWidget {
  Q_OBJECT

 public:
  BufferChooser();

  /// The user's choices stay, unless the file's `show` lines have changed. The run has buffers.
  void offer(const RunResult& run, const VariantResult& variant);
  /// Drops the user's choices, as for another file.
  void forget();
  ViewKind view() const { return static_cast<ViewKind>(views_->currentIndex()); }
  const BufferSubject& subject() const { return subject_; }

 signals:
  void chosen();

 private:
  QString likeliestBuffer() const;
  ViewKind likeliestView(const BufferInfo& buffer) const;
  void settle();
  /// Shows a box for each of these sizes, and returns the flat index that they choose.
  qint64 offerPlanes(const QList<qint64>& sizes);
  /// Returns the number of each element that is shown, if not all. The buffer takes on its type.
  std::optional<qint64> offerChannels(BufferInfo& buffer);
  BufferRegion layOut(const BufferInfo& buffer);

  QComboBox* buffers_;
  QComboBox* views_;
  QComboBox* layers_;
  QComboBox* channels_;
  QStringList channelNames_;
  /// One for each index but the last two.
  QList<QSpinBox*> planes_;
  QSpinBox* width_;
  QToolButton* marks_ = new QToolButton;
  QList<BufferInfo> infos_;
  QList<BufferCheck> checks_;
  /// What the `show` lines say, by buffer, in order.
  QList<std::pair<QString, QString>> shows_;
  QString chosenBuffer_;
  QHash<QString, ViewKind> chosenViews_;
  /// For a flat buffer, by its name and whether it is a table.
  QHash<std::pair<QString, bool>, int> chosenWidths_;
  BufferSubject subject_;
};

}  // namespace kernelpad::ui
