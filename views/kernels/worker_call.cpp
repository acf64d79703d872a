#include "views/kernels/worker_call.h"

#include <QRegularExpression>

#include "core/text/printer.h"
#include "views/common/wording.h"
#include "views/common/worker_process.h"

namespace hloscope::views {
namespace {

constexpr qsizetype kMaxDiagnostics = 3, kMaxTail = 300;

// What a worker writes to standard error. A diagnostic's position is in text that the user never
// saw, and is dropped.
struct Transcript {
  void read(const QByteArray& line, const ProgressReport& report) {
    static const QRegularExpression kProgress(R"(^progress: ([\d.]+) (.*)$)");
    static const QRegularExpression kDiagnostic(R"(^.*?\b(error|warning): (.*)$)");
    const QString text = shown(line.trimmed().toStdString(), 800);
    if (const auto progress = kProgress.match(text); progress.hasMatch()) {
      if (report) report(progress.captured(1).toDouble(), progress.captured(2));
    } else if (const auto diagnostic = kDiagnostic.match(text); diagnostic.hasMatch()) {
      QStringList& list = diagnostic.captured(1) == "error" ? errors : warnings;
      if (list.size() < kMaxDiagnostics) list << diagnostic.captured(2);
    } else if (!text.startsWith("hloscope: the target is")) {
      tail = (tail + " " + text).trimmed().right(kMaxTail);
    }
  }

  QStringList errors, warnings;
  QString tail;
};

}  // namespace

Result<WorkerReply> callWorker(const QString& program, const QStringList& arguments,
                               const Module& module, const std::stop_token& stop,
                               const ProgressReport& report) {
  const QByteArray text = QByteArray::fromStdString(printModule(module, {.metadata = false}));
  WorkerProcess worker;
  HLO_CHECK(worker.launch(program, arguments));
  worker.setReadChannel(QProcess::StandardError);
  worker.write(text);
  worker.closeWriteChannel();
  Transcript said;
  while (worker.state() != QProcess::NotRunning) {
    if (stop.stop_requested()) return fail("it was cancelled");
    worker.waitForFinished(kWorkerPollMs);
    while (worker.canReadLine()) said.read(worker.readLine(), report);
  }
  for (const QByteArray& line : worker.readAllStandardError().split('\n')) said.read(line, report);

  if (worker.exitStatus() == QProcess::NormalExit && worker.exitCode() == 0)
    return WorkerReply{worker.readAllStandardOutput(), said.warnings.join("; ")};
  if (!said.errors.empty()) return fail("{}", said.errors.join("; ").toStdString());
  return fail("its process {}{}{}", worker.howItEnded(), said.tail.isEmpty() ? "" : ": ",
              said.tail.toStdString());
}

}  // namespace hloscope::views
