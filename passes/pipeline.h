#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/device.h"
#include "core/timeline/timeline.h"

namespace hloscope {

struct PipelineOptions {
  // Each runs once, in this order; an empty list runs none. Unset: the default pipeline.
  std::optional<std::vector<std::string>> passes;
  Device device = h100();
  // The number of rewrites allowed, by pass name. The key "" limits all passes together.
  std::map<std::string, int64_t, std::less<>> fuel;
  // Receives alarms, such as a slow fold, while a pass runs. May be called from another thread.
  std::function<void(const std::string&)> warn;
};

// In the order of the default pipeline.
std::vector<std::string_view> passNames();

// The steps of our passes on a verified module. An unknown pass name is an error that lists the
// valid ones.
Result<std::unique_ptr<StepSource>> makePipeline(ModulePtr module, PipelineOptions options = {});

// Runs it to the end, keeping no steps. A failed pass is the error.
Result<ModulePtr> runPipeline(ModulePtr module, PipelineOptions options = {});

}  // namespace hloscope
