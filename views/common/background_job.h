#pragma once

#include <QObject>
#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

namespace hloscope::views {

// Runs one piece of work at a time off the window's thread. Starting again, cancelling or being
// destroyed drops the old work's results, so a late one never replaces a newer one. The work must
// own its inputs: it may outlive the job.
class BackgroundJob : public QObject {
  Q_OBJECT

 public:
  // Queues a function for the job's own thread, unless the work has been dropped.
  using Post = std::function<void(std::function<void()>)>;

  explicit BackgroundJob(QObject* parent) : QObject(parent) {}
  ~BackgroundJob() override { cancel(); }

  // For work that delivers its results bit by bit.
  void stream(std::function<void(const std::stop_token&, const Post&)> work);

  // `work` takes a stop token and returns a value, which `done` receives on the job's thread.
  template <typename Work, typename Done>
  void run(Work work, Done done) {
    stream([work = std::move(work), done = std::move(done)](const std::stop_token& stop,
                                                            const Post& post) {
      auto result = std::make_shared<decltype(work(stop))>(work(stop));
      post([done, result] { done(std::move(*result)); });
    });
  }

  void cancel();
  bool busy() const { return channel_ != nullptr; }

 private:
  struct Channel;
  std::shared_ptr<Channel> channel_;
};

// Whether any job below the object has still to deliver.
bool hasBusyJobs(const QObject& root);

// Lets go of something large without waiting for its destructor.
void releaseInBackground(std::shared_ptr<const void> object);

// The same object, but whichever view is the last to let go does not wait for its destructor.
template <typename T>
std::shared_ptr<T> destroyedInBackground(std::shared_ptr<T> object) {
  T* const pointer = object.get();
  return {pointer,
          [object = std::move(object)](T*) mutable { releaseInBackground(std::move(object)); }};
}

// Waits for all work, dropped or not. False if some is still running: a pass cannot be stopped.
bool waitForBackgroundWork(std::chrono::milliseconds limit);

}  // namespace hloscope::views
