#include "app/window/kernel_runner.h"

#include <QRegularExpression>

#include "app/commands/timings_report.h"
#include "core/text/printer.h"
#include "views/common/wording.h"
#include "views/common/worker_process.h"

namespace hloscope {
namespace {

struct Outcome {
  views::TimingsPtr timings;  // null if the run failed
  QString message;
};

// The worker's diagnostics of one severity. Their positions are in text that the user never saw.
QString diagnosticsIn(const QString& output, const QString& severity) {
  static const QRegularExpression kDiagnostic("^.*?\\b(error|warning): (.*)$");
  QStringList found;
  for (const QString& line : output.split('\n'))
    if (const auto match = kDiagnostic.match(line); match.captured(1) == severity)
      found << views::shown(match.captured(2).toStdString(), 600);
  return found.mid(0, 3).join('\n');
}

Result<Outcome> runWorker(const QString& program, const QString& target, const Module& module,
                          const std::stop_token& stop) {
  const QByteArray text = QByteArray::fromStdString(printModule(module, {.metadata = false}));
  views::WorkerProcess worker;
  HLO_CHECK(worker.launch(program, {"run", "-", "--json", "--target", target, "--passes", "none"}));
  worker.write(text);
  worker.closeWriteChannel();
  while (worker.state() != QProcess::NotRunning) {
    if (stop.stop_requested()) return fail("the run was cancelled");
    worker.waitForFinished(views::kWorkerPollMs);
  }

  const QString said = QString::fromUtf8(worker.readAllStandardError());
  if (worker.exitStatus() == QProcess::NormalExit && worker.exitCode() == 0) {
    Timings timings = HLO_TRY(timingsFromJson(worker.readAllStandardOutput().toStdString()));
    return Outcome{std::make_shared<const Timings>(std::move(timings)),
                   diagnosticsIn(said, "warning")};
  }
  if (const QString errors = diagnosticsIn(said, "error"); !errors.isEmpty())
    return Outcome{nullptr, errors};
  return fail("its process {}{}{}", worker.howItEnded(), said.isEmpty() ? "" : ": ",
              said.trimmed().right(300).toStdString());
}

}  // namespace

KernelRunner::KernelRunner(QString program, QObject* parent)
    : QObject(parent), program_(std::move(program)) {}

void KernelRunner::run(size_t step, const ModulePtr& module) {
  step_ = step;
  job_.run(
      [program = program_, target = target_, module](const std::stop_token& stop) {
        Result<Outcome> outcome = runWorker(program, target, *module, stop);
        return outcome ? std::move(*outcome)
                       : Outcome{nullptr, views::shown(outcome.error().message)};
      },
      [this, module](const Outcome& outcome) {
        if (!outcome.timings) return enter(State::Failed, outcome.message);
        timings_[module] = outcome.timings;
        enter(State::Idle, outcome.message);
        Q_EMIT measured(step_);
      });
  enter(State::Running);
}

void KernelRunner::cancel() {
  job_.cancel();
  enter(State::Idle);
}

void KernelRunner::clear() {
  timings_.clear();
  cancel();
}

views::TimingsPtr KernelRunner::timingsOf(const ModulePtr& module) const {
  const auto found = timings_.find(module);
  return found == timings_.end() ? nullptr : found->second;
}

void KernelRunner::enter(State state, QString message) {
  state_ = state;
  message_ = std::move(message);
  Q_EMIT stateChanged();
}

}  // namespace hloscope
