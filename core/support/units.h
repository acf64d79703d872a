#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hloscope {

std::string formatBytes(int64_t bytes);                     // "512 B", "1.50 MiB"
std::string formatMicros(double micros);                    // "12.3 µs", "4.10 ms", "1.25 s"
std::string formatCount(int64_t count);                     // "999", "1.25 k", "3.00 G"
std::string countOf(int64_t count, std::string_view noun);  // "1 run", "2 runs"

}  // namespace hloscope
