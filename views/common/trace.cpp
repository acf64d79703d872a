#include "views/common/trace.h"

#include <fmt/format.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>

namespace hloscope::views {
namespace {

const auto kStart = std::chrono::steady_clock::now();

}  // namespace

void trace(std::string_view event) {
  static const bool kWanted = std::getenv("HLOSCOPE_TRACE") != nullptr;
  if (!kWanted) return;
  static std::mutex mutex;
  static std::set<std::string> seen;
  const std::scoped_lock lock(mutex);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - kStart;
  if (seen.emplace(event).second)
    fmt::print(stderr, "hloscope: trace: {} {:.4f}\n", event, elapsed.count());
}

}  // namespace hloscope::views
