#pragma once

#include <QStringList>
#include <functional>
#include <stop_token>

#include "core/ir/module.h"

namespace hloscope::views {

struct WorkerReply {
  QByteArray output;
  QString warnings;
};

using ProgressReport = std::function<void(double done, const QString& stage)>;

// Runs one of hloscope's commands on a module, which it reads from standard input, and waits.
// LLVM and the driver can both end their process, and neither can be cancelled.
Result<WorkerReply> callWorker(const QString& program, const QStringList& arguments,
                               const Module& module, const std::stop_token& stop,
                               const ProgressReport& report = {});

}  // namespace hloscope::views
