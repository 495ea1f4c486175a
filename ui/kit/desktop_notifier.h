#pragma once

#include <QDBusConnection>
#include <QObject>

#include <optional>

namespace kernelpad::ui {

/// Shows notifications through the desktop's own service, org.freedesktop.Notifications.
class DesktopNotifier : public QObject {
  Q_OBJECT

 public:
  DesktopNotifier() = default;
  ~DesktopNotifier() override;
  Q_DISABLE_COPY_MOVE(DesktopNotifier)

  /// Both are plain text. It does not wait.
  void show(const QString& title, const QString& body);

 signals:
  /// The desktop has no such service, or that refused.
  void failed(const QString& title, const QString& body);

 private:
  void call(const QString& method, const QVariantList& arguments,
            const std::function<void(const QDBusMessage&)>& done);

  /// Made when it is first needed, and again if it is lost.
  std::optional<QDBusConnection> bus_;
};

}  // namespace kernelpad::ui
