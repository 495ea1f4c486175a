#pragma once

#include "core/model/counts.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// Every figure of a profile, by group, beside another's and with the change.
class MetricsTable : public Table {
 public:
  struct Side {
    QString heading;
    Profile profile;
  };
  enum class Rows { All, Changed };

  MetricsTable(const QString& accessibleName, Height height);

  void present(const Side& own, const std::optional<Side>& other, Rows wanted = Rows::All);
  /// The row's name and what it means; empty for a group's title.
  QString explanation(int row) const { return explanations_.value(row); }

 private:
  QStringList explanations_;
};

}  // namespace kernelpad::ui
