#pragma once

#include "core/model/view_options.h"
#include "core/source/kernel_habits.h"
#include "core/source/proposal.h"
#include "core/source/proposed_lines.h"

namespace kernelpad {

/// Proposes one launch line: as the host code has it where that can be read, and by the kernel's
/// signature and habits elsewhere.
class ProposedLaunch {
 public:
  /// It keeps the reference. `site` is absent for a kernel that no host code launches. `counters`
  /// are the keys of the variables of the loops around it.
  ProposedLaunch(ProposedLines& lines, ProposalSubject subject, std::optional<LaunchSite> site,
                 const QByteArrayList& counters = {});

  /// How many sizes multiply to make an index.
  qsizetype rank() const { return rank_; }
  /// The keys of the host's variables that it is given as sizes.
  QByteArrayList sizeVariables() const;
  /// Adds a let for each of its sizes that depends on none of `others`, which are such keys. All
  /// launches must do so before any is added.
  void declareSizes(const QByteArrayList& others);
  void add(const QString& remark);

 private:
  void instantiate();
  QString instantiated(QString text) const;
  HostExpression given(qsizetype parameter) const;
  bool dependsOn(const HostExpression& value, const QByteArrayList& keys) const;
  int axes() const;
  bool isCooperative() const;

  // In proposed_launch_sizes.cpp.
  bool isSmall(qsizetype parameter) const;
  HostExpression findSharedSize() const;
  HostVariable sizeVariable(HostExpression value) const;
  QString gridOfSizes() const;
  bool needsWholeBlocks() const;
  std::pair<QString, QString> usualSizes() const;
  QString declareUsualSize(const QString& name);
  bool scalesWith(const HostVariable& variable) const;
  QString declareSize(const QString& name, const HostExpression& value);
  QString sizeAlong(int axis) const;
  QString rowCount() const;

  // In proposed_launch_grid.cpp.
  std::optional<QString> hostConfiguration(size_t index) const;
  QString blockByHabit() const;
  void declareImpliedSize(const std::optional<QString>& grid, const QString& block, bool isDim3);
  QString gridByHabit(const QString& block, bool isDim3) const;
  QStringList clusterSize();
  QString inWholeClusters(const QString& grid, const QStringList& cluster);
  QString configure(const QStringList& cluster);

  // In proposed_launch_arguments.cpp.
  /// For an integer whose name says that it is not the size of anything; else empty.
  static QString valueByName(const QString& name);
  std::optional<ViewKind> handleKind(const ScannedParameter& parameter) const;
  QString usualCount();
  std::optional<QString> hostCount(const HostVariable& origin, const QString& element);
  QString bufferFor(const ScannedParameter& parameter, const HostExpression& value);
  QString viewFor(const ScannedParameter& parameter, ViewKind kind, const HostExpression& value);
  QString structOf(const ScannedParameter& parameter, const QString& type);
  QString argumentFor(const ScannedParameter& parameter, const HostExpression& value);

  ProposedLines& lines_;
  ProposalSubject subject_;
  KernelHabits habits_;
  std::optional<LaunchSite> site_;
  QString threadsByTemplate_;
  qsizetype rank_ = 1;
  /// The places of the parameters that are sizes.
  QList<qsizetype> sizeParameters_;
  /// Without those, a variable that sizes both the grid and a buffer; or no tokens.
  HostExpression sharedSize_;
  /// The values that are sizes, and the one for each parameter that has one.
  QStringList sizes_;
  QHash<QByteArray, QString> sizeOf_;
  /// How many threads a launch has whose grid does not follow from its sizes, or empty.
  QString fixedThreads_;
  QString count_;
  bool hasImage_ = false;
  QStringList remarks_;
};

}  // namespace kernelpad
