#include <QApplication>
#include <QClipboard>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusServer>
#include <QDBusVariant>
#include <QDBusVirtualObject>
#include <QDialog>
#include <QDockWidget>
#include <QLabel>
#include <QListWidget>
#include <QMenuBar>
#include <QTabBar>
#include <QToolButton>

#include "app/window/system_theme.h"
#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "views/common/icons.h"
#include "views/common/notice.h"

namespace hloscope::test {
namespace {

constexpr const char* kModule =
    "HloModule m\nENTRY e {\n  x = f32[4] parameter(0)\n  ROOT y = f32[4] abs(x)\n}\n";

QByteArray contentsOf(const QString& path) {
  QFile file(path);
  return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

int meanLightness(QWidget& widget) {
  return widget.grab()
      .toImage()
      .scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
      .pixelColor(0, 0)
      .lightness();
}

// What a screen reader has to announce: whatever takes the keys or can be pressed.
bool needsName(const QWidget& widget) {
  const bool operable = widget.focusPolicy() != Qt::NoFocus || widget.inherits("QAbstractButton");
  if (!operable || widget.focusProxy() != nullptr || widget.objectName().startsWith("qt_"))
    return false;
  // The parts of one of Qt's own widgets go by the name of the whole.
  for (const QWidget* part = &widget; part->parentWidget() != nullptr; part = part->parentWidget())
    for (const char* whole :
         {"QComboBox", "QLineEdit", "QTabBar", "QTableView", "QAbstractSpinBox"})
      if (part->parentWidget()->inherits(whole)) return false;
  return true;
}

// A button and a label are named by their text.
bool hasName(const QWidget& widget) {
  return !widget.accessibleName().isEmpty() || widget.inherits("QLabel") ||
         (widget.inherits("QAbstractButton") && !widget.property("text").toString().isEmpty());
}

// A desktop's settings portal, which prefers dark.
class Portal : public QDBusVirtualObject {
 public:
  QString introspect(const QString& /*path*/) const override { return {}; }
  bool handleMessage(const QDBusMessage& message, const QDBusConnection& connection) override {
    const QDBusVariant twice(QVariant::fromValue(QDBusVariant(1U)));
    return message.member() == "Read" &&
           connection.send(message.createReply(QVariant::fromValue(twice)));
  }
};

}  // namespace

// The start page, themes, settings, reloading, and what keyboards and screen readers need.
class FinishTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() {
    setSystemDark(false);
    chooseTheme(ThemeChoice::System);
  }
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void theStartPageLeadsToEveryExample() {
    Driver app;
    QVERIFY(app.says("Getting HLO out of JAX") && app.press(Qt::Key_Return));
    QCOMPARE(app->session().path(), kTourPath);
    auto& list = app.named<QListWidget>("Examples");
    for (int row = 0; row < list.count(); ++row) {
      QVERIFY(app.choose("Close File") && app.click(list, list.model()->index(row, 0)));
      QCOMPARE(app->session().path(), examples()[row].path);
      QVERIFY(app->session().verified() && app->session().source()->diagnostics.empty());
      QVERIFY(!examples()[row].summary.isEmpty() && !list.isVisible());
    }
    QVERIFY(app.choose("Close File"));
    for (const char key : std::string_view("jkgx1u ")) QTest::keyClick(app->windowHandle(), key);
    QVERIFY(app.click(
        app.named<QToolButton>("Copy the code for: Every pass that XLA ran on a whole program:")));
    QCOMPARE(QGuiApplication::clipboard()->text(), "hloscope capture -- python train.py");
  }

  void aThemeReachesEveryPaneAndIcon() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion"));
    const QIcon icon = views::icon("pause");
    for (const bool dark : {true, false}) {
      QVERIFY(app.choose(dark ? "Dark Theme" : "Light Theme"));
      for (QDockWidget* dock : app->findChildren<QDockWidget*>())
        if (dock->isVisible()) QCOMPARE(meanLightness(*dock) < 128, dark);
      QCOMPARE(meanLightness(app->workspace()) < 128, dark);
      QCOMPARE(app->findChild<QLabel*>("heading")->palette().windowText().color(),
               views::theme().ink);
      const QImage sharp = icon.pixmap(QSize(16, 16), 2.0).toImage();
      QCOMPARE(sharp.size(), QSize(32, 32));
      QCOMPARE(sharp.pixelColor(10, 16), views::theme().ink);
    }
  }

  void theSystemsThemeIsFollowed() {
    const QTemporaryDir folder;
    QDBusServer server("unix:path=" + folder.filePath("bus"));
    Portal portal;
    std::optional<QDBusConnection> desktop;
    connect(&server, &QDBusServer::newConnection, this, [&](const QDBusConnection& connection) {
      desktop = connection;
      desktop->registerVirtualObject("/org/freedesktop/portal/desktop", &portal);
    });
    const QDBusConnection client = QDBusConnection::connectToPeer(server.address(), "test");
    QTRY_VERIFY(desktop);
    const SystemTheme follower(client, {}, nullptr);
    QTRY_VERIFY(views::theme().dark);
    chooseTheme(ThemeChoice::Light);
    QVERIFY(!views::theme().dark);
    chooseTheme(ThemeChoice::System);
    QVERIFY(views::theme().dark);
    QVERIFY(desktop->send(QDBusMessage::createSignal("/org/freedesktop/portal/desktop",
                                                     "org.freedesktop.portal.Settings",
                                                     "SettingChanged")
                          << "org.freedesktop.appearance" << "color-scheme"
                          << QVariant::fromValue(QDBusVariant(2U))));
    QTRY_VERIFY(!views::theme().dark);
    QDBusConnection::disconnectFromPeer("test");
  }

  void theLayoutAndRecentFilesAreRemembered() {
    const QTemporaryDir home;
    const QString settings = home.filePath("new/settings.json"),
                  file = workloadPath("softmax", "small");
    {
      Driver app({}, settings);
      QVERIFY(app.open(file) && app.open(kTourPath) && app.choose("Decisions"));
      app->addDockWidget(Qt::LeftDockWidgetArea, app->findChild<QDockWidget*>("Inspector"));
      QVERIFY(app.choose("Dark Theme") && app.choose("Close Window"));
    }
    QCOMPARE(SettingsFile(settings)->theme, ThemeChoice::Dark);
    Driver app({}, settings);
    auto& recent = app.named<QListWidget>("Recent");
    QCOMPARE(recent.count(), 1);
    QVERIFY(app.click(recent, recent.model()->index(0, 0)));
    QCOMPARE(app->session().path(), file);
    auto* inspector = app->findChild<QDockWidget*>("Inspector");
    QCOMPARE(app->dockWidgetArea(inspector), Qt::LeftDockWidgetArea);
    QVERIFY(!app->findChild<QDockWidget*>("Decisions")->isVisible() &&
            app.choose("Reset the Layout"));
    QCOMPARE(app->dockWidgetArea(inspector), Qt::RightDockWidgetArea);
    QVERIFY(app->findChild<QDockWidget*>("Decisions")->isVisible());
  }

  void settingsOfVersionOneAreRead() {
    Driver writer;
    const QString path = writer.write(
        "settings.json", contentsOf(sourcePath("tests/app/window/settings-1.json").c_str()));
    const SettingsFile file(path);
    QCOMPARE(file->theme, ThemeChoice::Dark);
    QVERIFY(!file->reloadOnChange);
    QCOMPARE(file->recent, (QStringList{"/models/f.hlo", "/models/dump"}));
    QCOMPARE(file->hiddenPanes, QStringList{"Decisions"});
    Driver app({}, path);
    QCOMPARE(app->dockWidgetArea(app->findChild<QDockWidget*>("Inspector")),
             Qt::LeftDockWidgetArea);
  }

  void damagedSettingsAreReplacedAndLaterOnesLeftAlone() {
    const Driver app;
    const auto addFile = [](Settings& settings) { settings.addRecent("/a.hlo"); };
    for (const char* text :
         {"{\"version\": 1, \"rec", "[]", R"({"theme": 7, "recent": [3, {}]})"}) {
      SettingsFile file(app.write("settings.json", text));
      QVERIFY(*file == Settings());
      file.update(addFile);
      QCOMPARE(SettingsFile(app.pathOf("settings.json"))->recent, QStringList{"/a.hlo"});
    }
    const QByteArray later = R"({"version": 2, "theme": "dark"})";
    SettingsFile file(app.write("settings.json", later));
    file.update(addFile);
    QVERIFY(file->theme == ThemeChoice::Dark && file->recent.size() == 1);
    QCOMPARE(contentsOf(app.pathOf("settings.json")), later);
  }

  void aChangedFileIsReloaded() {
    Driver app;
    const auto save = [&](const QByteArray& text) {
      return std::rename(qPrintable(app.write("m.new", text)), qPrintable(app.pathOf("m.hlo"))) ==
             0;
    };
    const auto rootOp = [&] {
      const views::ComparisonPtr& shown = app->session().comparison();
      return shown ? shown->after.module->root(shown->after.module->header.entry).op : Op::Opaque;
    };
    QVERIFY(save(kModule) && app.open(app.pathOf("m.hlo")) && app.select({"x"}));
    QVERIFY(save(QByteArray(kModule).replace("abs", "negate")));
    QTRY_COMPARE_WITH_TIMEOUT(rootOp(), Op::Negate, 60'000);
    QCOMPARE(app.selectedNames(), QStringList{"x"});

    // A broken version is shown at its error, and the last good one stays open behind it.
    app.write("m.hlo", QByteArray(kModule).replace("(x)", "(nobody)"));
    QTRY_VERIFY_WITH_TIMEOUT(app->notice().message().startsWith("m.hlo:4:"), 60'000);
    QCOMPARE(rootOp(), Op::Negate);
    QVERIFY(save(kModule));
    QTRY_COMPARE_WITH_TIMEOUT(rootOp(), Op::Abs, 60'000);
    QVERIFY(!app->notice().isVisible() && app.choose("Reload When the File Changes"));
    QVERIFY(save(QByteArray(kModule).replace("abs", "sine")));
    QTest::qWait(600);
    QVERIFY(app.settle());
    QCOMPARE(rootOp(), Op::Abs);
  }

  void everyActionIsInAMenuWithKeysOfItsOwn() {
    Driver app;
    QVERIFY(app.open(kTourPath));
    const QList<QAction*> listed = actionsIn(*app->menuBar());
    QHash<QKeySequence, QString> owners;
    for (const QAction* menu : app->menuBar()->actions()) {
      QVERIFY2(!owners.contains(QKeySequence::mnemonic(menu->text())), qPrintable(menu->text()));
      owners[QKeySequence::mnemonic(menu->text())] = menu->text();
    }
    QStringList faults;
    for (const QAction* action : QSet(listed.begin(), listed.end()))
      for (const QKeySequence& key : action->shortcuts())
        if (const QString other = std::exchange(owners[key], action->text()); !other.isEmpty())
          faults << key.toString() + " is both " + other + " and " + action->text();
    for (QAction* action : app->findChildren<QAction*>())
      if (!action->shortcut().isEmpty() && !listed.contains(action))
        faults << action->text() + " is in no menu";
    for (const QToolButton* button : app->findChildren<QToolButton*>())
      if (QAction* action = button->defaultAction();
          action && !action->text().isEmpty() && !listed.contains(action))
        faults << action->text() + " is only a button";
    QVERIFY2(faults.empty(), qPrintable(faults.join("; ")));

    QVERIFY(app.press(Qt::Key_Question));
    QVERIFY(app.says("Next Pass") && app.says("Ctrl+R") && app.says("Shift+Esc"));
  }

  void everyWidgetHasAnAccessibleName() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion") && app.choose("Passes…"));
    QStringList nameless;
    for (const QWidget* widget : app->findChildren<QWidget*>())
      if (needsName(*widget) && !hasName(*widget))
        nameless << QString("%1 in %2")
                        .arg(widget->metaObject()->className(),
                             widget->parentWidget()->metaObject()->className());
    QVERIFY2(nameless.empty(), qPrintable(nameless.join("; ")));
  }

  void aNarrowWindowKeepsItsTabsWhole() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion"));
    const auto& menu = app.named<QToolButton>("Sides");
    app->resize(1900, 800);
    QTRY_VERIFY(!menu.isVisible());
    app->resize(1050, 720);
    QTRY_VERIFY(menu.isVisible());
    const QTabBar& tabs = *app->workspace().tabBar();
    QTRY_VERIFY(tabs.width() >= tabs.sizeHint().width());
  }

  void aNarrowWindowHasOneColumnOfPanesUnlessTheUserWantsTwo() {
    const QTemporaryDir home;
    const QString settings = home.filePath("settings.json");
    const auto inspectorOf = [](Driver& app) { return app->findChild<QDockWidget*>("Inspector"); };
    const auto areaOf = [&](Driver& app) { return app->dockWidgetArea(inspectorOf(app)); };
    {
      Driver app({}, settings);
      QVERIFY(app.open(kTourPath));
      app->resize(1280, 720);
      QTRY_COMPARE(areaOf(app), Qt::LeftDockWidgetArea);
      QTRY_VERIFY(app->workspace().width() > 1280 * 3 / 5);
      QVERIFY(app.choose("Close Window"));
    }
    {
      Driver app({}, settings);
      QVERIFY(app.open(kTourPath));
      QCOMPARE(areaOf(app), Qt::RightDockWidgetArea);
      app->resize(1280, 720);
      QTRY_COMPARE(areaOf(app), Qt::LeftDockWidgetArea);
      app->addDockWidget(Qt::RightDockWidgetArea, inspectorOf(app));
      QVERIFY(app.choose("Close Window"));
    }
    Driver app({}, settings);
    app->resize(1280, 720);
    QVERIFY(app.open(kTourPath));
    QCOMPARE(areaOf(app), Qt::RightDockWidgetArea);
    QVERIFY(app.choose("Reset the Layout"));
    QCOMPARE(areaOf(app), Qt::LeftDockWidgetArea);
    QVERIFY(app.press(Qt::Key_0, Qt::AltModifier));
    QTRY_COMPARE(app->workspace().width(), 1280);
  }

  void aStepWithoutDecisionsGivesTheirRoomToTheViews() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.says("No pass has run at this step"));
    auto* dock = app->findChild<QDockWidget*>("Decisions");
    QTRY_VERIFY(dock->height() < 50);
    QVERIFY(app.stepTo("priority-fusion"));
    QTRY_VERIFY(dock->height() > 150);
    app->resizeDocks({dock}, {333}, Qt::Vertical);
    QTRY_COMPARE(dock->height(), 333);
    QVERIFY(app.press(Qt::Key_G));
    QTRY_VERIFY(dock->height() < 50);
    QVERIFY(app.stepTo("priority-fusion"));
    QTRY_COMPARE(dock->height(), 333);
  }

  void f6VisitsEveryPane() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion"));
    for (const char* title : {"Timeline", "Inspector", "Decisions"}) {
      QVERIFY(app.press(Qt::Key_F6));
      QVERIFY2(app->findChild<QDockWidget*>(title)->isAncestorOf(app->focusWidget()), title);
    }
    QVERIFY(app.press(Qt::Key_F6) && app->workspace().isAncestorOf(app->focusWidget()));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::FinishTest)
#include "finish_test.moc"
