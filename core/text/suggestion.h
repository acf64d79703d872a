#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hloscope {

// "; did you mean 'x'?" for the candidate nearest to a misspelt word, or nothing if none is near.
std::string didYouMean(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace hloscope
