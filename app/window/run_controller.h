#pragma once

#include <QObject>

#include "app/window/kernel_runner.h"
#include "app/window/session.h"
#include "views/common/notice.h"

namespace hloscope {

// Decides which step a run times, and keeps the notice above the kernel table true.
class RunController : public QObject {
  Q_OBJECT

 public:
  RunController(Session& session, views::Notice& notice, QString program, QObject* parent);

  // Goes to the pipeline's last step and times it, waiting for the passes if need be.
  void runFinal();
  void runCurrent();
  void cancel();

  bool busy() const { return waiting_ || runner_.state() == KernelRunner::State::Running; }
  KernelRunner& runner() { return runner_; }
  views::TimingsPtr timingsInView() const;  // null if the step in view has not been run

 Q_SIGNALS:
  void changed();

 private:
  void run(size_t step);
  void refresh();
  void offer(views::Notice::Tone tone, const QString& message, const QString& button,
             std::function<void()> action);

  Session& session_;
  views::Notice& notice_;
  KernelRunner runner_;
  ModulePtr running_;
  bool waiting_ = false;           // for the last step
  std::function<void()> offered_;  // by the notice's button
};

}  // namespace hloscope
