#include "views/common/background_job.h"

#include <QThreadPool>
#include <algorithm>
#include <mutex>

namespace hloscope::views {
namespace {

// Never destroyed, because its destructor would hold up the exit for a pass that nobody wants.
QThreadPool& pool() {
  static QThreadPool* const instance = [] {
    auto* created = new QThreadPool;
    // More threads than a small machine has cores: some only wait for a worker process, and a
    // short job must not queue behind long ones.
    created->setMaxThreadCount(16);
    return created;
  }();
  return *instance;
}

}  // namespace

// The mutex keeps the job alive while work posts to it: a job stops its channel before it dies.
struct BackgroundJob::Channel {
  std::mutex mutex;
  std::stop_source stop;
};

void BackgroundJob::stream(std::function<void(const std::stop_token&, const Post&)> work) {
  cancel();
  channel_ = std::make_shared<Channel>();
  pool().start([this, channel = channel_, work = std::move(work)] {
    const std::stop_token stop = channel->stop.get_token();
    const Post post = [&](std::function<void()> deliver) {
      const std::scoped_lock lock(channel->mutex);
      if (stop.stop_requested()) return;
      const auto unlessDropped = [stop, deliver = std::move(deliver)] {
        if (!stop.stop_requested()) deliver();
      };
      QMetaObject::invokeMethod(this, unlessDropped, Qt::QueuedConnection);
    };
    if (!stop.stop_requested()) work(stop, post);
    post([this] { channel_.reset(); });
  });
}

void BackgroundJob::cancel() {
  if (const std::shared_ptr<Channel> channel = std::exchange(channel_, nullptr)) {
    const std::scoped_lock lock(channel->mutex);
    channel->stop.request_stop();
  }
}

bool hasBusyJobs(const QObject& root) {
  return std::ranges::any_of(root.findChildren<BackgroundJob*>(), &BackgroundJob::busy);
}

void releaseInBackground(std::shared_ptr<const void> object) {
  if (!object) return;
  auto holder = std::make_shared<std::shared_ptr<const void>>(std::move(object));
  pool().start([holder] { holder->reset(); });
}

bool waitForBackgroundWork(std::chrono::milliseconds limit) {
  return pool().waitForDone(static_cast<int>(limit.count()));
}

}  // namespace hloscope::views
