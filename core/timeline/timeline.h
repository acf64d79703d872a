#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/support/result.h"
#include "core/timeline/step.h"

namespace hloscope {

// Whose passes made the steps. Every view shows it.
enum class Origin { Hloscope, Xla };

// What a list can show of a step before the step itself exists.
struct StepHeading {
  std::string pass, pipeline;
};

// Where a timeline gets its steps.
class StepSource {
 public:
  virtual ~StepSource() = default;
  virtual Origin origin() const = 0;
  // Of all its steps, if it knows them beforehand.
  virtual std::vector<StepHeading> headings() const { return {}; }
  // The next step, starting with step 0, or null after the last.
  virtual StepPtr next() = 0;
};

// A list of steps, each computed when first asked for. Safe to use from several threads.
class Timeline {
 public:
  explicit Timeline(std::unique_ptr<StepSource> source);

  Origin origin() const { return origin_; }

  // These compute what they need, which can take long.
  StepPtr step(size_t index);  // null past the end
  std::vector<StepPtr> allSteps();
  // The index for a user's --step: a number, "last", or a pass name, which means the last run of
  // that pass to change the module, or else its first run.
  Result<size_t> findStep(std::string_view numberOrPass);

 private:
  std::unique_ptr<StepSource> source_;  // null once it has ended
  Origin origin_;
  std::mutex mutex_;
  std::vector<StepPtr> steps_;
};

}  // namespace hloscope
