#pragma once

#include <QObject>

#include "app/window/kernel_runner.h"
#include "views/common/notice.h"

class QAction;

namespace hloscope {

class Session;
class SettingsFile;
class Workspace;
namespace views {
struct StepTime;
}

// The Run menu. It decides which steps a run times, hands the workspace what has been measured,
// and keeps the notice above the kernel table true.
class RunController : public QObject {
  Q_OBJECT

 public:
  RunController(Session& session, Workspace& workspace, SettingsFile& stored, QString program,
                QObject* parent);

  // These two wait for the passes if need be. The first also goes to the last step.
  void runFinal();
  void runEachStep();
  void runCurrent();
  void runBoth();
  void cancel();
  // As CSV if the name ends so, and otherwise as JSON. With the times of the steps in view, those.
  Status saveTimings(const QString& path) const;

  void refresh();  // once the workspace has a new comparison

  const RunSettings& settings() const { return settings_; }
  void setSettings(RunSettings settings);

  bool busy() const { return waiting_ != nullptr || runner_.running(); }
  QString activity() const;  // empty unless busy
  const KernelRunner& runner() const { return runner_; }
  views::TimingsPtr timingsInView() const;  // null if the step in view has not been run

  QList<QAction*> menuActions() const { return menuActions_; }
  // For the toolbar.
  QAction* runAction() const { return menuActions_.front(); }
  QWidget* makeTargetChooser();

 Q_SIGNALS:
  void changed();

 private:
  using Command = void (RunController::*)();

  // In run_actions.cpp.
  void buildActions();
  void enableActions();
  void askToSave();

  bool awaitPasses(Command then);
  void run(std::vector<KernelRunner::Request> requests);
  std::vector<views::StepTime> stepTimes() const;
  void showProgress();
  void showOutcome();
  void offer(views::Notice::Tone tone, const QString& message, const QString& button,
             std::function<void()> action);

  Session& session_;
  Workspace& workspace_;
  SettingsFile& stored_;
  RunSettings settings_;
  KernelRunner runner_;
  Command waiting_ = nullptr;      // for the last step
  QString inputsFor_;              // the path of the module that the inputs were chosen for
  std::function<void()> offered_;  // by the notice's button
  QList<QAction*> menuActions_, starts_, targets_;
  QAction *both_ = nullptr, *cancel_ = nullptr, *cold_ = nullptr, *save_ = nullptr;
};

}  // namespace hloscope
