#include "tests/app/window/browser.h"

#include <unistd.h>
#include <QJsonDocument>
#include <QStandardPaths>
#include <QTest>
#include <QUrl>

namespace hloscope::test {

constexpr int kPatienceMs = 120'000;

bool Browser::isInstalled() { return !QStandardPaths::findExecutable("chromium").isEmpty(); }

Browser::Browser(const QString& path) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("HOME", profile_.path());
  for (const char* bus : {"DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"})
    environment.insert(bus, "disabled:");
  process_.setProcessEnvironment(environment);
  process_.setStandardErrorFile(QProcess::nullDevice());
  // It reads commands from descriptor 3 and answers on 4.
  QStringList arguments{"-c",
                        R"(exec chromium "$@" 3<&0 4>&1 1>&2 </dev/null)",
                        "sh",
                        "--headless",
                        "--remote-debugging-pipe",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--host-resolver-rules=MAP * ~NOTFOUND",
                        "--window-size=1400,900",
                        "--user-data-dir=" + profile_.path()};
  // Root cannot start it otherwise.
  if (geteuid() == 0) arguments << "--no-sandbox";
  process_.start("sh", arguments << "about:blank");
  const QJsonValue target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"]
                 .toString();
  call("Runtime.enable");
  call("Log.enable");
  call("Page.navigate", {{"url", QUrl::fromLocalFile(path).toString()}});
  const auto isLoaded = [this] {
    const QJsonValue loaded =
        evaluate("location.protocol == 'file:' && document.readyState == 'complete'");
    return loaded.toBool() || process_.state() == QProcess::NotRunning;
  };
  if (!QTest::qWaitFor(isLoaded, kPatienceMs)) complaints_ << "the page did not load";
}

Browser::~Browser() {
  session_.clear();
  call("Browser.close");
  process_.waitForFinished(kPatienceMs);
}

QJsonObject Browser::call(const QString& method, const QJsonObject& parameters) {
  QJsonObject command{{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.isEmpty()) command["sessionId"] = session_;
  process_.write(QJsonDocument(command).toJson(QJsonDocument::Compact) + '\0');
  while (unread_.contains('\0') || process_.waitForReadyRead(kPatienceMs)) {
    const qsizetype end = (unread_ += process_.readAll()).indexOf('\0');
    if (end < 0) continue;
    const QByteArray text = unread_.left(end);
    unread_.remove(0, end + 1);
    const QJsonObject message = QJsonDocument::fromJson(text).object();
    if (message["id"] == calls_) return message["result"].toObject();
    if (message["method"] == "Runtime.exceptionThrown" || message["method"] == "Log.entryAdded")
      complaints_ << text;
  }
  return {};
}

QJsonValue Browser::evaluate(const QString& expression) {
  const QJsonObject reply =
      call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}});
  return reply["result"]["value"];
}

void Browser::press(const QString& key) {
  for (const char* type : {"keyDown", "keyUp"})
    call("Input.dispatchKeyEvent", {{"type", type}, {"key", key}});
}

}  // namespace hloscope::test
