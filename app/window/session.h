#pragma once

#include <QObject>
#include <optional>
#include <string>

#include "views/common/background_job.h"
#include "views/text/text_view.h"
#include "views/timeline/timeline_model.h"

namespace hloscope {

// A file that did not open.
struct LoadFailure {
  QString path;
  std::vector<Diagnostic> diagnostics;
  views::ListingPtr listing;  // null if it could not be read at all
};

// The open file, its steps as they arrive, and the one in view. Nothing here blocks.
class Session : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  // Replaces the open file once the new one has loaded, and not otherwise. `step` is as for
  // --step. A path that starts with ":/" is a bundled example.
  void open(const QString& path, std::optional<std::string> step = {});
  // Reads the file that was last asked for again, and returns to the same pass.
  void reload();

  void goTo(size_t step);
  void scrub(size_t rewrites);  // within the current step

  const QString& path() const { return path_; }
  const views::SourceTextPtr& source() const { return source_; }
  Origin origin() const { return origin_; }
  views::TimelineModel& timeline() { return timeline_; }
  std::vector<StepPtr> steps() const;
  bool complete() const { return complete_; }  // whether the last step has arrived
  size_t currentStep() const { return current_; }
  // Lags behind the current step until compared() is emitted. Null while a file's first is built.
  const views::ComparisonPtr& comparison() const { return comparison_; }
  // What is going on in the background, or empty.
  QString activity() const;

 Q_SIGNALS:
  void opened();
  void failedToOpen(const hloscope::LoadFailure& failure);
  void stepNotFound(const hloscope::Error& error);
  void completed();
  void stepChanged();
  void compared();
  void activityChanged();

 private:
  struct Loaded;

  void adopt(const QString& path, Loaded loaded, std::optional<std::string> step);
  void runPasses(std::shared_ptr<Timeline> timeline, std::optional<std::string> step);
  void compare(std::optional<size_t> rewrites);

  QString path_, requestedPath_;
  bool loading_ = false, complete_ = false;
  views::SourceTextPtr source_;
  Origin origin_ = Origin::Hloscope;
  views::TimelineModel timeline_;
  size_t current_ = 0;
  views::ComparisonPtr comparison_;
  views::BackgroundJob loadJob_{this}, passJob_{this}, compareJob_{this};
};

}  // namespace hloscope
