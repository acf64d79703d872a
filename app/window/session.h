#pragma once

#include <QObject>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "app/window/branch_run.h"

class QUndoStack;

namespace hloscope {

namespace document {
struct SavedView;
}
namespace views {
class AnnotationModel;
using TimingsPtr = std::shared_ptr<const Timings>;
}  // namespace views

// Where to start in a file, as the window's flags say it.
struct StartingPoint {
  std::optional<std::string> module, step;
  std::optional<std::string> against;  // a step to compare with
  QString beside;                      // or another input
};

// What the step in view is compared with, in place of the step before it.
struct Baseline {
  int branch = 0;
  std::optional<size_t> step;  // unset: whichever answers to the step in view

  bool operator==(const Baseline&) const = default;
};

struct Whereabouts {
  int branch = 0;
  size_t step = 0;
  std::optional<Baseline> baseline;

  bool operator==(const Whereabouts&) const = default;
};

// What is going on in the background.
struct Activity {
  QString text;             // empty if nothing is
  int done = 0, total = 0;  // a total of 0 is unknown
};

// The open file, its branches, their steps as they arrive, and the one in view. Nothing here
// blocks.
class Session : public QObject {
  Q_OBJECT

 public:
  explicit Session(QObject* parent = nullptr);
  ~Session() override;

  // Opening, in session_inputs.cpp.

  // Replaces the open file once the new one has loaded, and not otherwise.
  void open(const QString& path, StartingPoint point = {});
  void openText(const QString& name, std::string text);
  // Reads the file that was last asked for again, and keeps the module, branches and step.
  void reload();
  bool canReload() const;
  void close();
  void chooseModule(size_t index);
  // These two add a branch: the text in view as it was edited, and another input to compare with.
  void openEdited(std::string text);
  void openBeside(const QString& path, std::optional<std::string> step = std::nullopt);

  const InputPtr& input() const { return input_; }  // null if nothing is open
  QString path() const { return input_ ? input_->path : QString(); }
  const QString& requestedPath() const { return requestedPath_; }  // it may have failed to open
  size_t currentModule() const;
  // Of the branch in view. Null if nothing is open.
  views::SourceTextPtr source() const;

  // What-if, in session_branches.cpp. Each change forks the branch in view, and can be undone.
  // From one of XLA's steps, our passes take over there.

  void addOverride(views::PairOverride::Kind kind, InstrId first, InstrId second);
  void setPasses(std::optional<std::vector<std::string>> passes);
  void setDevice(const std::string& nameOrPath);
  void continueWithOurPasses();
  bool canRemoveBranch() const;
  void removeBranch();
  void switchTo(int branch);

  std::vector<RunPtr> branches() const;       // of the current module
  const RunPtr& run() const { return run_; }  // the branch in view; null if nothing is open
  views::BranchPtr branch() const { return run_ ? run_->record() : nullptr; }
  QUndoStack& undoStack() const { return *undoStack_; }
  // They outlast a reload, and are gone before another file's opened() is emitted.
  views::AnnotationModel& annotations() const { return *annotations_; }

  // Stepping, in session.cpp. A step that has not been computed is gone to once it has.

  void goTo(size_t step);
  void goTo(const Whereabouts& whereabouts);
  void goToLast();
  void goToNextChange();        // past all the steps so far
  void scrub(size_t rewrites);  // within the current step
  void compareWith(std::optional<Baseline> baseline);
  void computeAll();
  void cancel();  // whatever activity() tells of

  // Whether passes and runs can take the step in view: it is not ill-typed, and not a fragment.
  bool verified() const;
  Origin origin() const { return timeline_.origin(); }
  views::TimelineModel& timeline() { return timeline_; }
  std::vector<StepPtr> steps() const;
  bool complete() const { return run_ && run_->complete(); }  // whether the last step has arrived
  size_t currentStep() const { return current_; }
  Whereabouts whereabouts() const { return {run_ ? run_->id() : 0, current_, baseline_}; }
  // Lags behind the current step until compared() is emitted. Null while a file's first is built.
  const views::ComparisonPtr& comparison() const { return comparison_; }
  // Whether the step in view is only a stop on the way to the one that was asked for.
  bool seeking() const { return seek_ || soughtBaseline_ || !loading_.isEmpty(); }
  Activity activity() const;
  // Whether some branch is still at work. Its jobs are no children of the session.
  bool computing() const;

  // What has been measured of a module, whichever branches have it.
  void setTimings(const ModulePtr& module, views::TimingsPtr timings);
  views::TimingsPtr timingsOf(const ModulePtr& module) const;
  const std::map<ModulePtr, views::TimingsPtr>& timings() const { return timings_; }

  // For session files and lessons, in document_session.cpp.

  struct Listed {
    RunPtr run;
    size_t module;  // of the open file, under which the branch is listed
  };
  const std::vector<Listed>& everyBranch() const { return listed_; }  // of all modules
  // Goes to the view's branch, step and baseline. A recipe's branch, which is made if need be,
  // takes the place of the view's.
  void show(const document::SavedView& view, const std::optional<Recipe>& recipe);
  void savedAs(const QString& path);
  // `path` is the session file that the work belongs in, if it has one.
  void openRecovered(const QString& name, const QString& path,
                     std::function<Reading(const std::stop_token&)> read);

 Q_SIGNALS:
  void reading(const QString& path);  // what reload() would read again
  void opened();                      // another file or module, whose ids mean other things
  void closed();
  void failedToOpen(const hloscope::LoadFailure& failure);
  void refused(const hloscope::Error& error);  // a step, module or what-if that cannot be had
  void branchChanged();
  void completed();
  void stepChanged();
  void glimpsed(const hloscope::views::ComparisonPtr& firstLook);
  void compared();
  void timingsChanged();
  void activityChanged();

 private:
  // The step to go to, or nothing if more must be computed first.
  using Seek = std::function<std::optional<size_t>(const BranchRun&)>;
  // All that undo puts back.
  struct State {
    std::vector<Listed> listed;
    RunPtr run;
    std::optional<Baseline> baseline;
    Seek seek;
  };
  class Change;

  static Seek stepNumber(size_t step);
  static Seek lastStep();
  Seek stepNamed(std::string numberOrPass);
  Seek stepLikeThis() const;

  void load(const QString& name, std::function<Reading(const std::stop_token&)> read,
            std::function<void(InputPtr)> adopt);
  void adopt(InputPtr input, const StartingPoint& point);
  void adoptAgain(InputPtr input);
  void forget();

  void adoptDocument(InputPtr input, const StartingPoint& point);
  State stateFor(std::vector<Listed> listed, RunPtr run, const document::SavedView& view,
                 const RunPtr& other);
  std::optional<size_t> findSavedStep(const BranchRun& run, const std::string& name);

  RunPtr makeRun(SubjectPtr subject, Recipe recipe, std::optional<int> id = std::nullopt);
  RunPtr find(int branch) const;
  Recipe recipeToFork() const;
  void fork(const QString& description, Recipe recipe);
  void addBranch(const QString& description, State state);
  void change(const QString& description, State state);
  State state() const;
  void enter(State state);

  void seek(Seek seek);
  void catchUp();
  void moveTo(size_t step);
  void compare();
  void present(views::ComparisonPtr comparison);

  InputPtr input_;
  QString requestedPath_;
  QString loading_;  // the name of what is being read
  std::vector<Listed> listed_;
  RunPtr run_;
  int lastId_ = 0;
  QUndoStack* undoStack_;
  views::AnnotationModel* annotations_;
  views::TimelineModel timeline_;
  size_t current_ = 0;
  std::optional<size_t> rewrites_;
  std::optional<Baseline> baseline_;
  Seek seek_;
  std::optional<std::string> soughtBaseline_;
  bool placed_ = false;     // whether current_ is a step of this branch yet
  bool showInput_ = false;  // whether to show step 0 while the seek goes on
  bool announced_ = false;  // whether completed() has been emitted for this branch
  bool awaitingBaseline_ = false;
  views::ComparisonPtr comparison_;
  std::map<ModulePtr, views::TimingsPtr> timings_;
  views::BackgroundJob loadJob_{this}, deviceJob_{this}, compareJob_{this};
};

}  // namespace hloscope
