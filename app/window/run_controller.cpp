#include "app/window/run_controller.h"

#include "views/common/wording.h"

namespace hloscope {

using Tone = views::Notice::Tone;

RunController::RunController(Session& session, views::Notice& notice, QString program,
                             QObject* parent)
    : QObject(parent), session_(session), notice_(notice), runner_(std::move(program), this) {
  connect(&notice, &views::Notice::buttonClicked, this, [this] {
    // A copy, because the action replaces the offer.
    if (const std::function<void()> action = offered_) action();
  });
  connect(&runner_, &KernelRunner::stateChanged, this, &RunController::refresh);
  connect(&runner_, &KernelRunner::measured, this,
          [this] { session_.setTimings(running_, runner_.timingsOf(running_)); });
  connect(&session, &Session::compared, this, &RunController::refresh);
  connect(&session, &Session::opened, this, [this] {
    waiting_ = false;
    runner_.clear();
  });
  connect(&session, &Session::completed, this, [this] {
    if (waiting_) runFinal();
  });
}

void RunController::runFinal() {
  if (!session_.source()) return;
  waiting_ = !session_.complete();
  session_.computeAll();
  if (waiting_) return runner_.cancel();
  const size_t last = session_.timeline().rows().size() - 1;
  session_.goTo(last);
  run(last);
}

void RunController::runCurrent() {
  if (session_.timeline().rows().empty()) return;
  // All of the step, wherever the scrubber stood.
  session_.goTo(session_.currentStep());
  run(session_.currentStep());
}

void RunController::run(size_t step) {
  waiting_ = false;
  running_ = session_.timeline().rows()[step].step->module;
  runner_.run(step, running_);
}

void RunController::cancel() {
  waiting_ = false;
  runner_.cancel();
}

views::TimingsPtr RunController::timingsInView() const {
  const views::ComparisonPtr& comparison = session_.comparison();
  return comparison ? runner_.timingsOf(comparison->after.module) : nullptr;
}

void RunController::refresh() {
  const size_t step = runner_.step();
  const auto subject = [&] {
    return QString("step %1 (").arg(step) +
           views::shown(session_.timeline().rows()[step].step->pass) + ")";
  };
  if (waiting_) {
    offer(Tone::Information, "The run starts when the passes have finished…", "Cancel",
          [this] { cancel(); });
  } else if (runner_.state() == KernelRunner::State::Running) {
    offer(Tone::Information, "Compiling and timing the kernels of " + subject() + "…", "Cancel",
          [this] { cancel(); });
  } else if (runner_.state() == KernelRunner::State::Failed) {
    offer(Tone::Error, "The run of " + subject() + " failed: " + runner_.message(), "Retry",
          [this, step] { run(step); });
  } else if (!timingsInView()) {
    offer(Tone::Information, "This step has not been run.", "Run This Step",
          [this] { runCurrent(); });
  } else if (!runner_.message().isEmpty() && step == session_.currentStep()) {
    offer(Tone::Warning, "The run warned: " + runner_.message(), {}, {});
  } else {
    notice_.hide();
  }
  Q_EMIT changed();
}

void RunController::offer(Tone tone, const QString& message, const QString& button,
                          std::function<void()> action) {
  offered_ = std::move(action);
  notice_.post(tone, message, button);
}

}  // namespace hloscope
