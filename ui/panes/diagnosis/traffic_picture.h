#pragma once

#include <QWidget>

#include "core/model/counts.h"

namespace kernelpad::ui {

/// The SMs, L1 and shared memory, L2 and DRAM, each against its peak, with what goes between them.
/// It runs from left to right, or downwards where it is narrow. Its accessible description has the
/// same figures in words.
class TrafficPicture : public QWidget {
 public:
  TrafficPicture();

  void present(const Counts& totals);

  bool hasHeightForWidth() const override { return true; }
  int heightForWidth(int width) const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  enum Place { Sms, L1, Shared, L2, Dram };

  struct Unit {
    QString name;
    /// From 0 to 1.
    std::optional<double> use;
    /// Such as its hit rate. Those that find no room are still in the help.
    QStringList remarks;
    QString help;

    void remark(const QString& label, const Counts& totals, Counter id);
    /// Remarks on those that are at work, the busiest first.
    void remarkOnParts(QList<std::pair<QString, Counter>> parts, const Counts& totals);
  };

  struct Flow {
    enum class Way { Read, Write, Both };

    Way way = Way::Both;
    QString amount;
    /// For the arrow's thickness.
    std::optional<double> bytes;
    QString help;
  };

  /// The flows between a unit and the next one towards DRAM.
  struct Path {
    Place nearer;
    Place farther;
    QList<Flow> flows;
  };

  static Unit unitOf(const QString& name, const QString& what, const Counts& totals, Counter use);
  static Flow flowOf(Flow::Way way, const Counts& totals, Counter id);

  bool runsDownwards(int width) const;
  int unitHeight() const;
  int unitWidth(Place place) const;
  QRectF rectOf(Place place) const;
  /// The part of the gap between two units that one flow has to itself.
  QRectF laneOf(const Path& path, qsizetype flow) const;
  void paintUnit(QPainter& painter, Place place, bool busiest) const;
  void paintFlow(QPainter& painter, const QRectF& lane, const Flow& flow) const;
  QString helpAt(QPoint point) const;
  QString inWords() const;

  /// By their places.
  QList<Unit> units_;
  QList<Path> paths_;
  double mostBytes_ = 0;
};

}  // namespace kernelpad::ui
