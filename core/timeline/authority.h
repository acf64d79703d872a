#pragma once

#include <string>
#include <string_view>

#include "core/timeline/step.h"

namespace hloscope {

// Whose word a decision is. Its rule's id tells, by the part before the dot.
enum class Authority : uint8_t {
  Hloscope,  // one of our passes decided so
  Xla,       // "xla.": XLA logged it, and its reason is quoted verbatim
  Observed,  // "dump.": a plain fact about XLA's snapshots or files
  Inferred,  // "inferred.": our guess at a cause that XLA does not log
};

Authority authorityOf(const Decision& decision);
std::string_view spelling(Authority authority);  // "xla"
std::string_view label(Authority authority);     // "XLA's words"

// The file of a dump that it rests on, or empty.
std::string fileOf(const Decision& decision);
// The pass that decided, which is not the step's if that pass left no snapshot.
std::string passOf(const Step& step, const Decision& decision);

}  // namespace hloscope
