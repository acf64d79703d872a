#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "views/common/comparison.h"

// What a lesson can make claims about. docs/lessons.md lists them.

namespace hloscope::document {

struct Finding {
  std::vector<std::string> values;  // each is a true answer
  bool sentences = false;           // so is any run of whole words in one
};

// `at` is a step of a complete branch. `subject` is a name, two with a comma between, or nothing.
Result<Finding> measure(std::string_view what, std::string_view subject, const views::Position& at);

}  // namespace hloscope::document
