#pragma once

#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

namespace hloscope::test {

// Headless Chromium with one local file open, driven through a pipe. It can resolve no host.
class Browser {
 public:
  static bool isInstalled();

  explicit Browser(const QString& path);
  ~Browser();

  // The value of a JavaScript expression; undefined if the browser does not answer.
  QJsonValue evaluate(const QString& expression);
  void press(const QString& key);  // by its name in the DOM, as "ArrowRight"
  // What the page has thrown, and what it was refused or failed to load.
  const QStringList& complaints() const { return complaints_; }

 private:
  QJsonObject call(const QString& method, const QJsonObject& parameters = {});

  QTemporaryDir profile_;
  QProcess process_;
  QByteArray unread_;
  QString session_;
  QStringList complaints_;
  int calls_ = 0;
};

}  // namespace hloscope::test
