#pragma once

#include <string>
#include <vector>

#include "core/timeline/explainer.h"

// What `explain` prints: for a person, and as one line of JSON.

namespace hloscope {

// The instructions of one step that were made from a line of the source.
struct LineAnswer {
  std::string line;  // "model.py:12"
  size_t step;
  std::vector<InstrId> instructions;
  bool inInput = true;  // some lines never reach HLO, as when JAX has folded them
};

std::string asText(const Explainer& explainer, const Biography& biography);
std::string asText(const Explainer& explainer, const FusionAnswer& answer);
std::string asText(const Explainer& explainer, const LineAnswer& answer);

std::string asJson(const Explainer& explainer, const Biography& biography);
std::string asJson(const Explainer& explainer, const FusionAnswer& answer);
std::string asJson(const Explainer& explainer, const LineAnswer& answer);

}  // namespace hloscope
