#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/timeline/step.h"

// For the few files that write JSON. It is slow to compile.

namespace hloscope {

using Json = nlohmann::ordered_json;

// One line, in which bytes that are not UTF-8 have become U+FFFD.
std::string dump(const Json& json);

template <typename T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json namesOf(const Step& step, const std::vector<InstrId>& ids);
Json toJson(const Step& step, const Decision& decision);

}  // namespace hloscope
