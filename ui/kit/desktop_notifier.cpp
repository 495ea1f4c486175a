#include "ui/kit/desktop_notifier.h"

#include <QDBusMessage>
#include <QDBusPendingCallWatcher>

namespace kernelpad::ui {
namespace {

constexpr const char* kNotificationService = "org.freedesktop.Notifications";
constexpr const char* kBusConnection = "kernelpad-notifications";

}  // namespace

DesktopNotifier::~DesktopNotifier() {
  if (bus_) QDBusConnection::disconnectFromBus(kBusConnection);
}

void DesktopNotifier::call(const QString& method, const QVariantList& arguments,
                           const std::function<void(const QDBusMessage&)>& done) {
  QDBusMessage message = QDBusMessage::createMethodCall(
      kNotificationService, "/org/freedesktop/Notifications", kNotificationService, method);
  message.setArguments(arguments);
  auto* watcher = new QDBusPendingCallWatcher(bus_->asyncCall(message), this);
  connect(watcher, &QDBusPendingCallWatcher::finished, this, [watcher, done] {
    watcher->deleteLater();
    done(watcher->reply());
  });
}

void DesktopNotifier::show(const QString& title, const QString& body) {
  if (!bus_ || !bus_->isConnected()) {
    QDBusConnection::disconnectFromBus(kBusConnection);
    bus_ = QDBusConnection::connectToBus(QDBusConnection::SessionBus, kBusConnection);
  }
  if (!bus_->isConnected()) {
    emit failed(title, body);
    return;
  }
  call("GetCapabilities", {}, [=, this](const QDBusMessage& abilities) {
    // A process's name is another user's text, and some desktops read a body as markup.
    const bool markup = abilities.arguments().value(0).toStringList().contains("body-markup");
    constexpr int kDesktopsOwnTime = -1;
    call("Notify",
         {"Kernelpad", 0U, "kernelpad", title, markup ? body.toHtmlEscaped() : body, QStringList(),
          QVariantMap{{"desktop-entry", "kernelpad"}}, kDesktopsOwnTime},
         [=, this](const QDBusMessage& reply) {
           if (reply.type() != QDBusMessage::ReplyMessage) emit failed(title, body);
         });
  });
}

}  // namespace kernelpad::ui
