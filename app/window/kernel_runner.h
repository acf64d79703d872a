#pragma once

#include <QObject>
#include <deque>

#include "app/window/run_settings.h"
#include "views/common/background_job.h"
#include "views/kernels/kernel_report.h"

namespace hloscope {

// Times modules one after another, each in a worker process, `hloscope run`. One that fails does
// not stop the rest.
class KernelRunner : public QObject {
  Q_OBJECT

 public:
  struct Request {
    ModulePtr module;
    QString subject;     // "step 12 (priority-fusion)"
    std::string device;  // as --device takes it
    bool givenFusions = false;
  };
  struct Remark {
    Request request;
    QString message;
  };

  KernelRunner(QString program, QObject* parent);

  // In place of whatever is running.
  void run(std::vector<Request> requests, RunSettings settings);
  void cancel();  // and forgets the remarks

  bool running() const { return !queue_.empty(); }
  double progress() const;  // of all the requests, up to 1
  QString activity() const;
  // Of the latest requests.
  const std::vector<Remark>& failures() const { return failures_; }
  const std::vector<Remark>& warnings() const { return warnings_; }

 Q_SIGNALS:
  void stateChanged();
  void progressed();
  void measured(const hloscope::ModulePtr& module, const hloscope::views::TimingsPtr& timings);

 private:
  void startNext();
  void finish(const views::TimingsPtr& timings, const QString& message);

  QString program_;
  RunSettings settings_;
  std::deque<Request> queue_;  // the first is running
  size_t requested_ = 0;
  double done_ = 0;  // of that one
  QString stage_;
  std::vector<Remark> failures_, warnings_;
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
