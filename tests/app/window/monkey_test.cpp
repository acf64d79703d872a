#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QTimer>
#include <QWindow>
#include <random>

#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

constexpr int kUsualActions = 300, kActionsInARow = 100;

constexpr const char* kFragment = "%k = f32[4] fusion(%a, f32[4] %b), kind=kLoop, calls=%missing\n";

int numberIn(const char* variable, int otherwise) {
  return qEnvironmentVariableIsSet(variable) ? qEnvironmentVariableIntValue(variable) : otherwise;
}

// Works the window at random, knowing nothing of it but what its menus and widgets show. It reads
// and writes only in a folder of its own.
class Monkey {
 public:
  explicit Monkey(uint32_t seed) : random_(seed), outerFolder_(QDir::currentPath()) {
    QDir::setCurrent(folder_.path());
    // What it types into a dialog must never be taken for a command that runs kernels elsewhere.
    write("worker",
          "#!/bin/sh\ncase \"$*\" in *--runner*) exit 1;; esac\nexec \"$HLOSCOPE\" \"$@\"\n");
    QFile::setPermissions("worker", QFile::ReadOwner | QFile::ExeOwner);
    qputenv("HLOSCOPE", programPath("hloscope").c_str());
    originals_ = {kTourPath,
                  workloadPath("gpt2_block", "small"),
                  workloadPath("adam_update", "small"),
                  workloadPath("mean_variance", "small"),
                  dumpPath("gpu_norm"),
                  dumpPath("cpu_convnet")};
    // A dialog or a menu that runs its own event loop would otherwise keep the monkey for ever.
    QObject::connect(&rescue_, &QTimer::timeout, &rescue_, [this] { leaveDialogOrMenu(); });
    restart();
  }

  ~Monkey() {
    closeWindow();
    QDir::setCurrent(outerFolder_);
  }
  Monkey(const Monkey&) = delete;
  Monkey& operator=(const Monkey&) = delete;

  void act() {
    if (!(*app_)->isVisible() || pick(250) == 0) return restart();
    rescue_.start(200);
    if (qobject_cast<QFileDialog*>(QApplication::activeModalWidget()) != nullptr ||
        (&front() != &app_->window() && pick(4) == 0))
      leaveDialogOrMenu();
    else
      useFront();
    rescue_.stop();
    // Mostly too short for the work that it started to finish.
    QTest::qWait(pick(8) == 0 ? pick(150) : pick(8));
  }

  // Once it has come to rest, the window must show the step that it says it is at.
  bool isConsistent() {
    while (&front() != &app_->window()) leaveDialogOrMenu();
    const Session& session = (*app_)->session();
    if (!app_->settle()) return false;
    if (!session.input()) return true;
    const views::ComparisonPtr& shown = session.comparison();
    return shown && shown->index == session.currentStep() &&
           shown->branch().id == session.whereabouts().branch;
  }

 private:
  int pick(qsizetype count) { return static_cast<int>(random_() % std::max<qsizetype>(count, 1)); }

  QString write(const QString& name, const QByteArray& contents) const {
    QFile file(folder_.filePath(name));
    if (file.open(QFile::WriteOnly)) file.write(contents);
    return file.fileName();
  }

  QByteArray someContents() {
    QFile original(originals_[pick(originals_.size())]);
    const QByteArray contents = original.open(QFile::ReadOnly) ? original.readAll() : QByteArray();
    if (pick(10) == 0) return contents.left(pick(contents.size()));
    return pick(15) == 0 ? QByteArray(kFragment) : contents;
  }

  // There are few names, so this often changes the file that is open.
  QString someFile() { return write(QString("input%1").arg(pick(4)), someContents()); }

  // A dialog or a closed window can swallow the release that ends the drag of a pane, and Qt leaks
  // the state of a drag that never ends.
  void closeWindow() {
    if (!app_) return;
    for (QDockWidget* dock : app_->window().findChildren<QDockWidget*>()) {
      QMouseEvent release(QEvent::MouseButtonRelease, QPointF(), QPointF(), Qt::LeftButton, {}, {});
      QCoreApplication::sendEvent(dock, &release);
    }
    app_.reset();
  }

  // The old window goes in the middle of whatever it was doing.
  void restart() {
    closeWindow();
    app_.emplace(folder_.filePath("worker"), folder_.filePath("settings.json"));
    (*app_)->session().open(someFile());
  }

  QWidget& front() {
    if (QWidget* popup = QApplication::activePopupWidget()) return *popup;
    if (QWidget* modal = QApplication::activeModalWidget()) return *modal;
    return app_->window();
  }

  void leaveDialogOrMenu() {
    QWidget& top = front();
    if (&top == &app_->window()) return;
    if (auto* files = qobject_cast<QFileDialog*>(&top)) {
      const bool saves = files->acceptMode() == QFileDialog::AcceptSave;
      files->findChild<QLineEdit*>("fileNameEdit")
          ->setText(saves ? folder_.filePath(QString("saved%1").arg(++saved_)) : someFile());
    }
    auto* dialog = qobject_cast<QDialog*>(&top);
    const QPointer<QWidget> alive(&top);
    if (dialog != nullptr && pick(4) > 0) dialog->accept();
    if (alive) alive->close();
    (*app_)->activateWindow();
  }

  void useFront() {
    const int roll = pick(100);
    if (roll < 38) return triggerAction();
    if (roll < 55) return pressKey();
    if (roll < 92) return usePointer();
    if (roll < 94 || !(*app_)->session().input()) return (*app_)->session().open(someFile());
    if (roll < 95) return (*app_)->resize(700 + pick(1000), 500 + pick(600));
    if (roll < 96) return QGuiApplication::clipboard()->setText(someContents().left(40'000));
    selectPair();
  }

  // By a walk down the menus, so that a long submenu counts as one.
  void triggerAction() {
    const QWidget* menu = &front() == &app_->window() ? (*app_)->menuBar() : &front();
    while (menu != nullptr) {
      QList<QAction*> actions = menu->actions();
      actions.removeIf(
          [](const QAction* each) { return !each->isEnabled() || each->isSeparator(); });
      if (actions.empty()) return;
      QAction* action = actions[pick(actions.size())];
      menu = action->menu();
      if (menu == nullptr) action->trigger();
    }
  }

  void pressKey() {
    constexpr std::array kKeys{Qt::Key_Up,     Qt::Key_Down, Qt::Key_Left,   Qt::Key_Right,
                               Qt::Key_Return, Qt::Key_Tab,  Qt::Key_Escape, Qt::Key_Backspace,
                               Qt::Key_End,    Qt::Key_J,    Qt::Key_J,      Qt::Key_Space};
    const auto key = pick(2) == 0 ? kKeys[pick(kKeys.size())] : Qt::Key(Qt::Key_A + pick(26));
    QTest::keyClick(front().windowHandle(), key, pick(5) == 0 ? Qt::ShiftModifier : Qt::NoModifier);
  }

  void usePointer() {
    QWidget& top = front();
    QList<QWidget*> widgets = top.findChildren<QWidget*>() << &top;
    widgets.removeIf(
        [&](const QWidget* each) { return !each->isVisible() || each->window() != &top; });
    const QWidget& widget = *widgets[pick(widgets.size())];
    // Half the time anywhere at all, which favours the large views.
    const QWidget& area = pick(2) == 0 ? top : widget;
    const auto somewhere = [&] {
      return area.mapTo(&top, QPoint(pick(area.width()), pick(area.height())));
    };
    const QPointer<QWindow> window = top.windowHandle();
    const QPoint point = somewhere(), end = somewhere();
    if (!top.rect().contains(point) || !top.rect().contains(end)) return;
    switch (pick(9)) {
      case 0: return QTest::mouseClick(window, Qt::RightButton, {}, point);
      case 1: return QTest::mouseClick(window, Qt::LeftButton, Qt::ControlModifier, point);
      case 2: return QTest::mouseMove(window, point);
      case 3: {
        QWheelEvent wheel(point, top.mapToGlobal(point), {}, {0, 120 * (pick(7) - 3)}, {}, {},
                          Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(window, &wheel);
        return;
      }
      case 4:
        QTest::mousePress(window, Qt::LeftButton, {}, point);
        if (window) QTest::mouseMove(window, end);
        if (window) QTest::mouseRelease(window, Qt::LeftButton, {}, end);
        return;
      case 5:
        // A dialog may be gone after the first click of the two.
        if (&top == &app_->window()) return QTest::mouseDClick(window, Qt::LeftButton, {}, point);
        [[fallthrough]];
      default:
        QTest::mousePress(window, Qt::LeftButton, {}, point);
        if (window) QTest::mouseRelease(window, Qt::LeftButton, {}, point);
    }
  }

  // Clicks would seldom find an edge, and so seldom fork.
  void selectPair() {
    const views::ComparisonPtr shown = (*app_)->session().comparison();
    if (!shown) return;
    const Module& module = *shown->after.module;
    const std::vector<InstrId>& ids = module.entry().instructions;
    const Instruction& user = module[ids[pick(std::ssize(ids))]];
    if (user.operands.empty()) return;
    (*app_)->selection().select({user.operands.front(), user.id});
    QTest::keyClick((*app_)->windowHandle(), pick(2) == 0 ? Qt::Key_V : Qt::Key_F,
                    Qt::ShiftModifier);
  }

  std::mt19937 random_;
  QString outerFolder_;
  QTemporaryDir folder_;
  QStringList originals_;
  int saved_ = 0;
  QTimer rescue_;
  std::optional<Driver> app_;
};

}  // namespace

// HLOSCOPE_ACTIONS sets how many actions there are, and HLOSCOPE_SEED which.
class MonkeyTest : public QObject {
  Q_OBJECT

  std::optional<Monkey> monkey_;

 private Q_SLOTS:
  void initTestCase() {
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    monkey_.emplace(numberIn("HLOSCOPE_SEED", 1));
  }

  void cleanupTestCase() {
    monkey_.reset();
    chooseTheme(ThemeChoice::System);
    QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2)));
  }

  // One long run, cut into rows because QtTest gives each only five minutes.
  void randomUseLeavesAConsistentWindow_data() {
    QTest::addColumn<int>("count");
    const int all = numberIn("HLOSCOPE_ACTIONS", kUsualActions);
    for (int done = 0; done < all; done += kActionsInARow)
      QTest::addRow("from %d", done) << std::min(all - done, kActionsInARow);
  }

  void randomUseLeavesAConsistentWindow() {
    QFETCH(const int, count);
    for (int action = 0; action < count; ++action) monkey_->act();
    QVERIFY(monkey_->isConsistent());
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::MonkeyTest)
#include "monkey_test.moc"
