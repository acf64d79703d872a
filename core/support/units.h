#pragma once

#include <cstdint>
#include <string>

namespace hloscope {

std::string formatBytes(int64_t bytes);   // "512 B", "1.50 MiB"
std::string formatMicros(double micros);  // "12.3 µs", "4.10 ms", "1.25 s"
std::string formatCount(int64_t count);   // "999", "1.25 k", "3.00 G"

}  // namespace hloscope
