#pragma once

#include <QSettings>

#include <functional>

namespace kernelpad::ui {

/// Every change to the settings goes through this, and QSettings alone only reads them. In Qt 6.4
/// it would replace the file with a part of itself on a full disk, and report success.
class SettingsWriter : public QObject {
  Q_OBJECT

 public:
  static SettingsWriter& instance();

 signals:
  /// A sentence for the status bar.
  void failed(const QString& reason);
};

/// Stores what `change` does to the settings, or else leaves them as they were.
void changeSettings(const std::function<void(QSettings&)>& change);
void storeSetting(const QString& key, const QVariant& value);
void removeSetting(const QString& key);

}  // namespace kernelpad::ui
