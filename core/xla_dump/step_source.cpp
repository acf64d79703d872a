#include <algorithm>

#include "core/xla_dump/compilation.h"
#include "core/xla_dump/explainer.h"
#include "core/xla_dump/lineage.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope::xla {
namespace {

constexpr std::string_view kLostNote = "This step shows the module before it, because ";

std::string describe(const Error& error) {
  return error.where.known() ? fmt::format("line {}: {}", error.where.line, error.message)
                             : error.message;
}

std::vector<std::string> notesOf(Reading& reading) {
  std::vector<std::string> notes = std::move(reading.notes);
  if (reading.failure) notes.push_back(fmt::format("{}{}.", kLostNote, describe(*reading.failure)));
  if (const size_t count = reading.warnings.size(); count > 0)
    notes.push_back(fmt::format("Warning: {}{}",
                                describe({reading.warnings[0].where, reading.warnings[0].message}),
                                count > 1 ? fmt::format(" (and {} more)", count - 1) : ""));
  return notes;
}

class DumpSteps final : public StepSource {
 public:
  explicit DumpSteps(CompilationPtr compilation)
      : compilation_(std::move(compilation)), walk_(*compilation_) {}

  Origin origin() const override { return Origin::Xla; }

  std::vector<StepHeading> headings() const override {
    std::vector<StepHeading> all(compilation_->snapshots.size());
    for (size_t index = 0; index < all.size(); ++index)
      all[index] = headingOf(*compilation_, index);
    return all;
  }

  StepPtr next() override {
    std::optional<Reading> reading = walk_.next();
    if (!reading) return nullptr;
    if (!module_) module_ = walk_.start();
    Step step = reading->changed
                    ? followSnapshot(module_, *reading->module, reading->pass)
                    : Step{.pass = reading->pass, .before = module_, .module = module_};
    step.pipeline = headingOf(*compilation_, reading->index).pipeline;
    const Snapshot& snapshot = compilation_->snapshots[reading->index];
    if (snapshot.kind != Snapshot::Kind::Missing) step.file = snapshot.file().path;
    for (std::string& note : notesOf(*reading)) step.notes.push_back(std::move(note));
    addReasons(step, *compilation_);
    module_ = step.module;
    return std::make_shared<const Step>(std::move(step));
  }

 private:
  CompilationPtr compilation_;
  SnapshotWalk walk_;
  ModulePtr module_;  // of the last step, with the ids that carry on from step to step
};

}  // namespace

bool isLost(const Step& step) {
  return std::ranges::any_of(step.notes,
                             [](const std::string& note) { return note.starts_with(kLostNote); });
}

std::unique_ptr<StepSource> makeStepSource(CompilationPtr compilation) {
  return std::make_unique<DumpSteps>(std::move(compilation));
}

}  // namespace hloscope::xla
