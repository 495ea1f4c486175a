#pragma once

#include <QComboBox>
#include <QLineEdit>

#include "core/jobs/ceilings_job.h"
#include "ui/kit/placeholder.h"
#include "ui/pages/devices/card_summary.h"
#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

/// Each device's summary and ceilings, beside all its properties.
class DevicesPage : public QWidget {
 public:
  DevicesPage(const Session& session, const Actions& actions);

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

  const Session& session_;
  const Actions& actions_;
  QList<Card> cards_;
  /// The chooser's text for the one that the user picked. Until then the first is shown.
  QString chosen_;
  QComboBox* chooser_;
  QLineEdit* search_;
  CardSummary* summary_;
  Placeholder* placeholder_;
  Table* properties_;
  CeilingsJob meter_;
};

}  // namespace kernelpad::ui
