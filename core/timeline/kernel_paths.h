#pragma once

#include <set>
#include <vector>

#include "core/ir/module.h"

namespace hloscope {

// What a kernel reads, looking through whatever only passes memory on.
std::set<InstrId> sourcesOf(const Module& module, InstrId kernel);

// A shortest one through such reads, from any of `from` to any of `to`; or else empty.
std::vector<InstrId> findPath(const Module& module, const std::vector<InstrId>& from,
                              const std::vector<InstrId>& to);

}  // namespace hloscope
