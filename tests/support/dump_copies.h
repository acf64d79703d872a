#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace hloscope::test {

// Writes the files of an archive in tests/dumps into a folder: all, or those that `wanted` likes.
void copyDump(std::string_view name, const std::string& folder,
              const std::function<bool(std::string_view file)>& wanted = {});

// The archives have no page of XLA's fusion visualiser, whose scripts are XLA's. This writes one
// for gpu_norm, with nothing but two of the records that XLA gave for it.
void addVisualiserPage(const std::string& folder);

}  // namespace hloscope::test
