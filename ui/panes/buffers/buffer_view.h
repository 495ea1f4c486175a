#pragma once

#include <QWidget>

#include "core/model/buffer_query.h"

namespace kernelpad::ui {

/// What a view is to show.
struct BufferSubject {
  BufferInfo buffer;
  /// With the variant, the layer and the channel, and the whole of what is shown as its region.
  BufferQuery query;
  /// The check compared it with something.
  bool compared = false;
  bool marked = true;
  quint64 runId = 0;

  qint64 channels() const {
    return query.channel ? 1 : buffer.components * query.region.elementsPerPoint;
  }
  qint64 points() const { return buffer.elements() / query.region.elementsPerPoint; }
  /// A query about a part of the region, in rows and columns from its corner.
  BufferQuery about(BufferQuery::Form form, qint64 row, qint64 column, qint64 rows,
                    qint64 columns) const;
  /// "c[3][17]", or "p[3].mass" if one member is shown.
  QString nameOf(qint64 point) const;
};

/// One way of showing a buffer. It asks only for what it draws.
class BufferView : public QWidget {
  Q_OBJECT

 public:
  /// Only the newest question is answered, and none while the device is busy.
  using Asker =
      std::function<void(const BufferQuery&, const std::function<void(const BufferAnswer&)>&)>;

  explicit BufferView(Asker ask) : ask_(std::move(ask)) { installEventFilter(this); }

  /// The zoom stays if the layout does.
  void present(const BufferSubject& subject);
  virtual void resetZoom() = 0;
  virtual void refresh() = 0;

 signals:
  /// The point under the pointer; absent if there is none.
  void pointedAt(std::optional<qint64> point);
  /// The point under the pointer was clicked.
  void clicked();
  /// Words about what is under the pointer, where that is no one point.
  void described(const QString& text);

 protected:
  const BufferSubject& subject() const { return subject_; }
  void ask(const BufferQuery& query, const std::function<void(const BufferAnswer&)>& done) const;
  /// Drops what was drawn of another buffer.
  virtual void clear() = 0;
  /// A row and a column of the region.
  struct Place {
    qint64 row = 0;
    qint64 column = 0;
  };
  /// The point that the keys have moved to; absent until one is pressed.
  const std::optional<Place>& marker() const { return marker_; }
  /// Moves the marker by the arrows, with Shift or the page keys by `leap`, and clicks it by
  /// Return. It first appears at `start`. False for any other key.
  bool steerMarker(const QKeyEvent& key, Place start, Place leap);
  void resizeEvent(QResizeEvent* /*event*/) override { refresh(); }
  void leaveEvent(QEvent* /*event*/) override { emit pointedAt(std::nullopt); }
  /// Tells a click from a drag.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  Asker ask_;
  BufferSubject subject_;
  QPointF pressed_;
  std::optional<Place> marker_;
};

}  // namespace kernelpad::ui
