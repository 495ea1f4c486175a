#pragma once

#include <QComboBox>
#include <QLineEdit>

#include "core/jobs/device_lease.h"
#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/workbench.h"
#include "ui/pages/devices/card_summary.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {

/// Each device's summary and ceilings, beside all its properties.
class DevicesPage : public QWidget {
 public:
  explicit DevicesPage(Context& context);

  /// As JSON for a name that ends in .json, and as CSV otherwise.
  Result<void> exportTo(const QString& path) const;

 private:
  const Card* card() const;
  /// Those that the search finds.
  QList<Property> shownProperties() const;
  void listCards();
  void presentCard();
  void presentProperties();
  void measure();
  void copy() const;
  void chooseAndExport();

  Workbench& workbench_;
  Commands& commands_;
  const Hardware& hardware_;
  DeviceLease& lease_;
  CeilingsJob& meter_;
  QList<Card> cards_;
  /// The chooser's text for the one that the user picked. Until then the first is shown.
  QString chosen_;
  QComboBox* chooser_;
  QLineEdit* search_;
  CardSummary* summary_;
  Placeholder* placeholder_;
  Table* properties_;
};

}  // namespace kernelpad::ui
