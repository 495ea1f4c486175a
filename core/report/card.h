#pragma once

#include <QJsonValue>

#include "core/hardware/ceilings.h"
#include "core/model/sample.h"
#include "core/report/phrases.h"

namespace kernelpad {

/// One row of resources/hardware/properties.csv, answered for one GPU.
struct Property {
  QString key;
  QString group;
  QString label;
  /// In human units, or why there is no value.
  QString text;
  /// As the driver gave it; null if it did not.
  QJsonValue value;
  QString meaning;
};

/// A device as CUDA and NVML each know it. At least one of them does.
struct Card {
  std::optional<DeviceInfo> cuda;
  std::optional<GpuFacts> nvml;

  QString name() const { return cuda ? cuda->name : nvml->gpu.name; }
  /// With what --device takes, or that CUDA cannot see it.
  QString title() const;
  bool isGpu() const { return cuda && !cuda->simulated; }
  /// Empty if it is unknown.
  QString architectureName() const;
  Ceilings peaks() const;
  std::optional<Ceilings> measured() const;
  /// Why `ceilings`, which are this card's, lack the figure.
  QString whyUnmeasured(const CeilingFigure& figure, const Ceilings& ceilings) const;

  QList<phrases::Figure> summary() const;
  /// Group by group.
  QList<Property> properties() const;
};

/// CUDA's devices in its order, and after its GPUs those that only NVML has. They are joined by
/// UUID. All are of one machine.
QList<Card> cardsOf(const QList<DeviceInfo>& devices, const MonitorSurvey& nvml,
                    const QString& machine = {});

/// With a line of headings.
QString propertiesAsCsv(const QList<Property>& properties);

namespace phrases {

/// Empty if there is none.
QString ceiling(const Ceilings& ceilings, const CeilingFigure& figure);

}  // namespace phrases
}  // namespace kernelpad
