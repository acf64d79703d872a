#pragma once

#include <QString>
#include <QStringList>
#include <chrono>
#include <memory>
#include <mutex>
#include <stop_token>
#include <unordered_map>

#include "core/support/result.h"
#include "views/graph/arrangement.h"

namespace hloscope::views {

class WorkerProcess;

using ArrangementPtr = std::shared_ptr<const Arrangement>;

// The worker's command, and the layouts that it has made. They are kept by structure and sizes,
// so equal fusion bodies, and the bands that a pass left alone, are laid out once. Thread-safe.
class LayoutService {
 public:
  explicit LayoutService(QString program, QStringList arguments = {"layout-worker"},
                         std::chrono::milliseconds deadline = std::chrono::seconds(10));

  const QString program;
  const QStringList arguments;
  const std::chrono::milliseconds deadline;  // for one request

  ArrangementPtr recall(const std::string& request);
  void remember(const std::string& request, ArrangementPtr arrangement, size_t bytes);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, ArrangementPtr> cache_;
  size_t cachedBytes_ = 0;
};

using LayoutServicePtr = std::shared_ptr<LayoutService>;

// One thread's conversation with a worker, which starts when first needed. Graphviz keeps its
// state in globals, may exit, and cannot be cancelled; a process of its own can be killed.
class LayoutClient {
 public:
  LayoutClient(LayoutService& service, std::stop_token stop);
  ~LayoutClient();

  // Blocks. Null if the deadline passed; an error if the worker died or the token was stopped.
  Result<ArrangementPtr> arrange(const BoxGraph& graph);
  Status stillWanted() const;  // an error once the token is stopped

 private:
  Result<std::optional<std::string>> ask(const std::string& request);

  LayoutService& service_;
  std::stop_token stop_;
  std::unique_ptr<WorkerProcess> worker_;
};

}  // namespace hloscope::views
