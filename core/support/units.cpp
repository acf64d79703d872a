#include "core/support/units.h"

#include <fmt/format.h>
#include <cmath>
#include <initializer_list>

namespace hloscope {
namespace {

// Three significant digits, in the first unit that keeps the number below 1000.
std::string scaled(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  const int decimals = std::abs(value) >= 99.95 ? 0 : std::abs(value) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::string formatBytes(int64_t bytes) {
  if (bytes > -1024 && bytes < 1024) return fmt::format("{} B", bytes);
  return scaled(static_cast<double>(bytes) / 1024, 1024, {"KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string formatMicros(double micros) { return scaled(micros, 1000, {"µs", "ms", "s"}); }

std::string formatCount(int64_t count) {
  if (count > -1000 && count < 1000) return fmt::format("{}", count);
  return scaled(static_cast<double>(count) / 1000, 1000, {"k", "M", "G", "T", "P"});
}

std::string countOf(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace hloscope
