#pragma once

#include "core/xla_dump/compilation.h"

// XLA's fusion records as decisions. The first instruction of each is the producer, or the first
// sibling, as the step knows it; the facts keep the names that the log used.

namespace hloscope::xla {

inline constexpr std::string_view kPriorityFusion = "priority-fusion";
inline constexpr std::string_view kMultiOutputFusion = "multi_output_fusion";

inline constexpr std::string_view kFusedRule = "xla.fused";
inline constexpr std::string_view kIneligibleRule = "xla.producer-ineligible";
inline constexpr std::string_view kEstimateRule = "xla.estimate";
inline constexpr std::string_view kSlowerRule = "xla.slower";
inline constexpr std::string_view kFrameRefusalRule = "xla.not-fused";
inline constexpr std::string_view kFrameRule = "xla.merged";
inline constexpr std::string_view kDamagedLogRule = "dump.damaged-log";

// The step that gets a fusion pass's records. A pass that changed nothing, or was not dumped, has
// no snapshot, and then the nearest one takes them.
size_t hostOf(std::string_view pass, const Compilation& compilation);

void addRecords(Step& step, const Compilation& compilation);

}  // namespace hloscope::xla
