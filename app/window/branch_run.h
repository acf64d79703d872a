#pragma once

#include <QObject>

#include "app/window/recipe.h"
#include "views/common/background_job.h"
#include "views/timeline/timeline_model.h"

namespace hloscope {

// From this many instructions on, a module's steps take too much time and memory to compute
// unasked.
inline constexpr int64_t kLargeModule = 20'000;

// Computes the steps of one branch in the background, as far as they are wanted.
class BranchRun : public QObject {
  Q_OBJECT

 public:
  BranchRun(int id, SubjectPtr subject, Recipe recipe);

  void start();  // its first step, and all the others unless the module is large
  void want(size_t steps);
  void wantAll() { want(SIZE_MAX); }
  void stop();  // what has arrived stays

  int id() const { return branch_.id; }
  const SubjectPtr& subject() const { return subject_; }
  const Recipe& recipe() const { return recipe_; }
  const views::Branch& branch() const { return branch_; }
  views::BranchPtr record() const;  // a copy of that, for other threads
  const std::vector<views::TimelineRow>& rows() const { return rows_; }
  bool complete() const { return branch_.complete; }
  bool running() const { return running_; }
  Result<size_t> findStep(std::string_view numberOrPass) const;  // once it is complete

 Q_SIGNALS:
  // Before the first step of a large module has been analysed.
  void glimpsed(const hloscope::views::ComparisonPtr& firstLook);
  void progressed();

 private:
  void compute();
  void add(views::TimelineRow row, const Device& device);
  void finish(std::shared_ptr<const Explainer> explainer);

  SubjectPtr subject_;
  Recipe recipe_;
  std::shared_ptr<Timeline> timeline_;
  views::Branch branch_;
  mutable views::BranchPtr record_;
  std::vector<views::TimelineRow> rows_;
  size_t wanted_ = 0;
  bool running_ = false;
  views::BackgroundJob job_{this};
};

using RunPtr = std::shared_ptr<BranchRun>;

}  // namespace hloscope
