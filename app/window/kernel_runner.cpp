#include "app/window/kernel_runner.h"

#include "app/commands/timings_report.h"
#include "views/common/wording.h"
#include "views/kernels/worker_call.h"

namespace hloscope {
namespace {

struct Outcome {
  views::TimingsPtr timings;
  QString warnings;
};

Result<Outcome> measure(const QString& program, const KernelRunner::Request& request,
                        const RunSettings& settings, const std::stop_token& stop,
                        const views::ProgressReport& report) {
  const QStringList command{"run",           "-",
                            "--passes=none", "--json",
                            "--progress",    "--device=" + QString::fromStdString(request.device)};
  const views::WorkerReply reply = HLO_TRY(
      views::callWorker(program, command + settings.flags(), *request.module, stop, report));
  Timings timings = HLO_TRY(timingsFromJson(reply.output.toStdString()));
  timings.givenFusions = request.givenFusions;
  // So every figure says it, and a cold run is never compared with a warm one.
  if (settings.coldCache) timings.device += ", cold cache";
  return Outcome{std::make_shared<const Timings>(std::move(timings)), reply.warnings};
}

}  // namespace

KernelRunner::KernelRunner(QString program, QObject* parent)
    : QObject(parent), program_(std::move(program)) {}

void KernelRunner::run(std::vector<Request> requests, RunSettings settings) {
  queue_.assign(std::move_iterator(requests.begin()), std::move_iterator(requests.end()));
  requested_ = queue_.size();
  settings_ = std::move(settings);
  failures_.clear();
  warnings_.clear();
  startNext();
}

void KernelRunner::cancel() { run({}, settings_); }

void KernelRunner::startNext() {
  job_.cancel();
  done_ = 0;
  stage_ = "starting";
  if (running())
    job_.stream([this, program = program_, request = queue_.front(), settings = settings_](
                    const std::stop_token& stop, const views::BackgroundJob::Post& post) {
      const Result<Outcome> outcome =
          measure(program, request, settings, stop, [&](double done, const QString& stage) {
            post([this, done, stage] {
              done_ = std::clamp(done, 0.0, 1.0);
              stage_ = stage;
              Q_EMIT progressed();
            });
          });
      post([this, outcome] {
        finish(outcome ? outcome->timings : nullptr,
               outcome ? outcome->warnings : views::shown(outcome.error().message));
      });
    });
  Q_EMIT stateChanged();
}

void KernelRunner::finish(const views::TimingsPtr& timings, const QString& message) {
  const Request request = std::move(queue_.front());
  queue_.pop_front();
  if (!timings || !message.isEmpty())
    (timings ? warnings_ : failures_).push_back({request, message});
  if (timings) Q_EMIT measured(request.module, timings);
  startNext();
}

double KernelRunner::progress() const {
  return running() ? (static_cast<double>(requested_ - queue_.size()) + done_) /
                         static_cast<double>(requested_)
                   : 0;
}

QString KernelRunner::activity() const {
  if (!running()) return {};
  const QString place =
      requested_ > 1 ? QString(", %1 of %2").arg(requested_ - queue_.size() + 1).arg(requested_)
                     : "";
  return "Timing " + queue_.front().subject + place + ": " + stage_ + "…";
}

}  // namespace hloscope
