#include "views/common/worker_process.h"

#include <sys/prctl.h>
#include <unistd.h>
#include <csignal>

namespace hloscope::views {

WorkerProcess::~WorkerProcess() {
  if (state() == NotRunning || processId() <= 0) return;
  ::kill(-static_cast<pid_t>(processId()), SIGKILL);
  waitForFinished();
}

Status WorkerProcess::launch(const QString& program, const QStringList& arguments) {
  setChildProcessModifier([] {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  });
  start(program, arguments);
  if (waitForStarted()) return {};
  return fail("cannot start {}: {}", program.toStdString(), errorString().toStdString());
}

std::string WorkerProcess::howItEnded() const {
  if (exitStatus() == CrashExit) return fmt::format("was ended by signal {}", exitCode());
  return fmt::format("exited with status {}", exitCode());
}

}  // namespace hloscope::views
