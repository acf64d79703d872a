#pragma once

#include <QObject>

class QDBusConnection;
class QDBusVariant;

namespace hloscope {

// Tells setSystemDark() what the desktop prefers, now and whenever that changes. Qt 6.4 cannot say,
// so this asks the desktop's settings portal.
class SystemTheme : public QObject {
  Q_OBJECT

 public:
  // `service` is the portal's name on a bus, and empty on a direct connection.
  SystemTheme(QDBusConnection connection, const QString& service, QObject* parent);

  // On the user's desktop. Without a portal, Qt's own palette for the desktop decides.
  static void followDesktop(QObject* parent);

 private Q_SLOTS:
  void adopt(const QString& group, const QString& key, const QDBusVariant& value);
};

}  // namespace hloscope
