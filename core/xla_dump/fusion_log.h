#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/xla_dump/compilation.h"

// What XLA logged while it fused. Names are those of that moment, and reasons are verbatim.

namespace hloscope::xla {

// One step of priority_fusion_dump.txt.
struct FusionRecord {
  enum class Kind : uint8_t { Fused, Ineligible, Priority };
  Kind kind = Kind::Fused;
  std::string producer;
  std::vector<std::string> consumers;  // one if Fused, none if Ineligible
  std::string fusion;                  // Fused: the result, which may reuse either name
  std::string reason;                  // Ineligible
  double fusedUs = 0, unfusedUs = 0;   // Priority: XLA's estimates for all consumers at once
  int line = 0;
};

struct FusionLog {
  std::string file;  // empty if the dump has none
  std::vector<FusionRecord> records;
  std::string moduleBefore;  // as HLO text
  std::string problem;       // why the records stop early, if they do
};

// One frame of the fusion visualiser (--xla_dump_fusion_visualization).
struct FusionFrame {
  std::string label;               // "Not fusing siblings |a| and |b| due to: R"
  std::vector<std::string> names;  // those between bars, in order
  std::string reason;              // what follows "due to: "; empty unless it is a refusal
};

struct FusionFrames {
  std::string file, computation;
  std::vector<FusionFrame> frames;  // of priority fusion, then of multi-output fusion
  std::string problem;
};

FusionLog readFusionLog(const Compilation& compilation);
std::vector<FusionFrames> readFusionFrames(const Compilation& compilation);  // one for each file

FusionLog parseFusionLog(std::string_view text);
FusionFrames parseFusionFrames(std::string_view html);

}  // namespace hloscope::xla
