#pragma once

#include <QProcess>
#include <QString>
#include <QStringList>

#include "core/support/result.h"

namespace hloscope::views {

// How long a wait for a worker lasts before it looks for a cancellation.
inline constexpr int kWorkerPollMs = 20;

// A child process for a background thread to block on. It is killed, with any processes that it
// started, when this is destroyed, and it does not outlive the thread that started it.
class WorkerProcess : public QProcess {
 public:
  ~WorkerProcess() override;

  Status launch(const QString& program, const QStringList& arguments);
  // Of one that has finished: "was ended by signal 11", "exited with status 3".
  std::string howItEnded() const;
};

}  // namespace hloscope::views
