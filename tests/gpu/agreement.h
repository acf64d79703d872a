#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/run.h"

namespace hloscope::test {

// host, simt and, where libdevice is installed, cuda on the doubles of the driver and libraries.
std::vector<gpu::Target> compiledTargets();

// Empty if the target gives the interpreter's results, else what differs or went wrong. `compiled`
// is `reference` itself, or what passes made of it. Without inputs, seeded random ones are used.
// Without a tolerance, each result has the wideTolerance() of its type.
std::string disagreement(const Module& reference, const Module& compiled, gpu::Target target,
                         std::optional<double> tolerance,
                         std::optional<std::vector<Literal>> inputs = {});

// The same for HLO text as it stands, on each of compiledTargets().
std::string disagreement(const std::string& text, double tolerance = 1e-5,
                         const std::optional<std::vector<Literal>>& inputs = {});

// The kind of each launch, as "a b c", or why the module does not run.
std::string launchKinds(const Module& module, gpu::Target target);

}  // namespace hloscope::test

#define HLOSCOPE_VERIFY_EMPTY(...)              \
  do {                                          \
    const std::string problem = (__VA_ARGS__);  \
    QVERIFY2(problem.empty(), problem.c_str()); \
  } while (false)
