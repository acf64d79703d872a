#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/device.h"
#include "core/ir/module.h"
#include "gpu/plan/bundle.h"

// GPU code for a verified module, as it stands: no pass is run here.

namespace hloscope::gpu {

// `inputs` has one literal for each of argumentShapes(), and goes into the bundle.
Result<Bundle> compileBundle(const Module& module, const Device& device,
                             std::optional<std::vector<Literal>> inputs = std::nullopt);

enum class KernelLanguage { Ptx, Llvm };

struct KernelText {
  std::string name;  // of its launch
  std::string text;
};

Result<std::vector<KernelText>> compileKernels(const Module& module, const Device& device,
                                               KernelLanguage language);

}  // namespace hloscope::gpu
