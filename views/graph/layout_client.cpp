#include "views/graph/layout_client.h"

#include <QDeadlineTimer>

#include "views/common/worker_process.h"

namespace hloscope::views {
namespace {

// Room for several steps of a module with 100,000 instructions.
constexpr size_t kMaxCachedBytes = size_t{64} << 20;

}  // namespace

LayoutService::LayoutService(QString program, QStringList arguments,
                             std::chrono::milliseconds deadline)
    : program(std::move(program)), arguments(std::move(arguments)), deadline(deadline) {}

ArrangementPtr LayoutService::recall(const std::string& request) {
  const std::scoped_lock lock(mutex_);
  const auto found = cache_.find(request);
  return found == cache_.end() ? nullptr : found->second;
}

void LayoutService::remember(const std::string& request, ArrangementPtr arrangement, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  cachedBytes_ += bytes;
  if (cachedBytes_ > kMaxCachedBytes) {
    cache_.clear();
    cachedBytes_ = bytes;
  }
  cache_[request] = std::move(arrangement);
}

LayoutClient::LayoutClient(LayoutService& service, std::stop_token stop)
    : service_(service), stop_(std::move(stop)) {}

LayoutClient::~LayoutClient() = default;

Status LayoutClient::stillWanted() const {
  if (stop_.stop_requested()) return fail("the layout was cancelled");
  return {};
}

Result<ArrangementPtr> LayoutClient::arrange(const BoxGraph& graph) {
  HLO_CHECK(stillWanted());
  const std::string request = encode(graph);
  if (ArrangementPtr known = service_.recall(request)) return known;

  const std::optional<std::string> reply = HLO_TRY(ask(request));
  if (!reply) {
    worker_.reset();
    return nullptr;
  }
  std::optional<Arrangement> decoded = decodeArrangement(*reply, graph);
  if (!decoded) return fail("the Graphviz worker sent a reply that cannot be read");
  auto arrangement = std::make_shared<const Arrangement>(std::move(*decoded));
  service_.remember(request, arrangement, request.size() + reply->size());
  return arrangement;
}

Result<std::optional<std::string>> LayoutClient::ask(const std::string& request) {
  if (!worker_) {
    worker_ = std::make_unique<WorkerProcess>();
    HLO_CHECK(worker_->launch(service_.program, service_.arguments));
  }
  worker_->write(QByteArray::fromStdString(request + '\n'));
  const QDeadlineTimer deadline(service_.deadline);
  while (!worker_->canReadLine()) {
    HLO_CHECK(stillWanted());
    if (worker_->state() == QProcess::NotRunning) {
      const QByteArray said = worker_->readAllStandardError().trimmed().right(300);
      return fail("the Graphviz worker {}{}{}", worker_->howItEnded(), said.isEmpty() ? "" : ": ",
                  said.toStdString());
    }
    if (deadline.hasExpired()) return std::nullopt;
    if (!worker_->waitForReadyRead(kWorkerPollMs)) worker_->waitForFinished(0);
  }
  return worker_->readLine().toStdString();
}

}  // namespace hloscope::views
