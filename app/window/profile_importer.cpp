#include "app/window/profile_importer.h"

#include <QTimer>

#include "core/xla_dump/profile.h"
#include "views/common/wording.h"

namespace hloscope {

ProfileImporter::ProfileImporter(Session& session, QObject* parent)
    : QObject(parent), session_(session) {
  connect(&session, &Session::opened, &job_, &views::BackgroundJob::cancel);
  connect(&session, &Session::closed, this, &ProfileImporter::cancel);
  connect(&session, &Session::failedToOpen, this, &ProfileImporter::cancel);
  connect(&session, &Session::completed, this, &ProfileImporter::proceed);
  connect(&session, &Session::stepChanged, this, [this] {
    if (!wanted_.isEmpty()) proceed();
  });
}

void ProfileImporter::import(const QString& path) {
  wanted_ = path;
  proceed();
}

void ProfileImporter::cancel() {
  wanted_.clear();
  job_.cancel();
  Q_EMIT busyChanged();
}

void ProfileImporter::proceed() {
  const views::BranchPtr branch = session_.branch();
  if (!branch || branch->steps.empty()) return;
  const bool dumped = branch->origin == Origin::Xla;
  if (dumped && !branch->complete) {
    if (!wanted_.isEmpty()) session_.computeAll();
    return;
  }
  const ModulePtr& module = (dumped ? branch->steps.back() : branch->steps.front())->module;
  if (!wanted_.isEmpty() || (dumped && !busy() && !session_.timingsOf(module)))
    read(std::exchange(wanted_, {}), module);
}

// With no path, it looks around the dump, and finding nothing there is no news.
void ProfileImporter::read(const QString& path, const ModulePtr& module) {
  job_.run(
      [file = path.toStdString(), module, branch = session_.branch()](const std::stop_token&) {
        const xla::Compilation* compilation = branch->compilation.get();
        return file.empty() ? xla::findProfile(*compilation, *module, branch->device)
                            : xla::importProfile(file, *module, compilation, branch->device);
      },
      [this, path, module](Result<xla::ProfileTimes> times) {
        QTimer::singleShot(0, this, &ProfileImporter::busyChanged);
        if (!times) {
          if (!path.isEmpty()) Q_EMIT failed(path, times.error());
          return;
        }
        session_.setTimings(module, std::make_shared<const Timings>(std::move(times->timings)));
        if (!path.isEmpty() && session_.origin() == Origin::Xla) session_.goToLast();
        QStringList warnings;
        for (const std::string& warning : times->warnings) warnings << views::shown(warning, 400);
        Q_EMIT imported(views::shown(times->file, 300), warnings);
      });
  Q_EMIT busyChanged();
}

}  // namespace hloscope
