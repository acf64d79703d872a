#include "app/window/system_theme.h"

#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusPendingReply>
#include <QDBusVariant>
#include <QGuiApplication>
#include <QPalette>

#include "app/window/look.h"

namespace hloscope {
namespace {

constexpr const char* kPath = "/org/freedesktop/portal/desktop";
constexpr const char* kInterface = "org.freedesktop.portal.Settings";
constexpr const char* kGroup = "org.freedesktop.appearance";
constexpr const char* kKey = "color-scheme";
constexpr uint kPrefersDark = 1;

}  // namespace

SystemTheme::SystemTheme(QDBusConnection connection, const QString& service, QObject* parent)
    : QObject(parent) {
  qRegisterMetaType<QDBusVariant>();  // Qt does so only with its first message, and connect() fails
  connection.connect(service, kPath, kInterface, "SettingChanged", this,
                     SLOT(adopt(QString, QString, QDBusVariant)));
  QDBusMessage question = QDBusMessage::createMethodCall(service, kPath, kInterface, "Read");
  question.setArguments({kGroup, kKey});
  connect(new QDBusPendingCallWatcher(connection.asyncCall(question), this),
          &QDBusPendingCallWatcher::finished, this, [this](QDBusPendingCallWatcher* call) {
            const QDBusPendingReply<QDBusVariant> reply = *call;
            if (reply.isValid()) adopt(kGroup, kKey, reply.value());
          });
}

void SystemTheme::followDesktop(QObject* parent) {
  setSystemDark(QGuiApplication::palette().color(QPalette::Window).lightness() < 128);
  // Without an address, D-Bus would try to start a bus of its own.
  if (!qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS"))
    new SystemTheme(QDBusConnection::sessionBus(), "org.freedesktop.portal.Desktop", parent);
}

void SystemTheme::adopt(const QString& group, const QString& key, const QDBusVariant& value) {
  if (group != kGroup || key != kKey) return;
  // Read wraps its answer twice.
  QVariant scheme = value.variant();
  if (scheme.metaType() == QMetaType::fromType<QDBusVariant>())
    scheme = scheme.value<QDBusVariant>().variant();
  setSystemDark(scheme.toUInt() == kPrefersDark);
}

}  // namespace hloscope
