#include "core/timeline/timeline.h"

#include <algorithm>
#include <charconv>

namespace hloscope {

Timeline::Timeline(std::unique_ptr<StepSource> source)
    : source_(std::move(source)), origin_(source_->origin()) {}

StepPtr Timeline::step(size_t index) {
  const std::scoped_lock lock(mutex_);
  while (source_ && steps_.size() <= index) {
    if (StepPtr next = source_->next())
      steps_.push_back(std::move(next));
    else
      source_.reset();
  }
  return index < steps_.size() ? steps_[index] : nullptr;
}

std::vector<StepPtr> Timeline::allSteps() {
  step(SIZE_MAX);
  return steps_;  // no longer changes once the source has ended
}

Result<size_t> Timeline::findStep(std::string_view numberOrPass) {
  size_t number = 0;
  const char* end = numberOrPass.data() + numberOrPass.size();
  const auto parsed = std::from_chars(numberOrPass.data(), end, number);
  if (parsed.ec == std::errc() && parsed.ptr == end) {
    if (step(number)) return number;
    return fail("there is no step {}: the last is {}", number, allSteps().size() - 1);
  }

  const std::vector<StepPtr> steps = allSteps();
  if (numberOrPass == "last") return steps.size() - 1;
  std::optional<size_t> found;
  std::vector<std::string_view> passes;
  for (size_t index = 0; index < steps.size(); ++index) {
    const Step& candidate = *steps[index];
    if (candidate.pass == numberOrPass && (!found || candidate.changed())) found = index;
    if (std::ranges::count(passes, candidate.pass) == 0) passes.push_back(candidate.pass);
  }
  if (found) return *found;
  return fail("no step is called '{}'; give a number, 'last' or one of: {}", numberOrPass,
              fmt::join(passes, ", "));
}

}  // namespace hloscope
