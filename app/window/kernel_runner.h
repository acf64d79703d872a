#pragma once

#include <QObject>
#include <map>

#include "views/common/background_job.h"
#include "views/kernels/kernel_report.h"

namespace hloscope {

// Times a module's kernels in a worker process, `hloscope run`, because LLVM and the driver can
// both end their process and neither can be cancelled. Keeps what it has measured.
class KernelRunner : public QObject {
  Q_OBJECT

 public:
  enum class State : uint8_t { Idle, Running, Failed };

  KernelRunner(QString program, QObject* parent);

  void setTarget(const QString& target) { target_ = target; }  // auto, cuda or host
  const QString& target() const { return target_; }

  // Runs the module as it stands. `step` only says, in signals and messages, whose it is.
  void run(size_t step, const ModulePtr& module);
  void cancel();
  void clear();  // forgets the measurements too

  State state() const { return state_; }
  size_t step() const { return step_; }                // of the latest run
  const QString& message() const { return message_; }  // why it failed, or its warnings
  views::TimingsPtr timingsOf(const ModulePtr& module) const;

 Q_SIGNALS:
  void stateChanged();
  void measured(size_t step);

 private:
  void enter(State state, QString message = {});

  QString program_;
  QString target_ = "auto";
  State state_ = State::Idle;
  size_t step_ = 0;
  QString message_;
  std::map<ModulePtr, views::TimingsPtr> timings_;
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
