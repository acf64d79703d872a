#pragma once

#include <functional>
#include <string>

#include "views/common/comparison.h"
#include "views/graph/layout_client.h"

// Steps made by hand, since the views must not depend on the passes.

namespace hloscope::test {

InstrId idOf(const Module& module, std::string_view name);

// The step that makes these edits, as one rewrite.
Step stepFrom(const ModulePtr& module, const std::function<void(Editor&)>& edit);
views::ComparisonPtr compared(Step step);
views::ComparisonPtr asGiven(const ModulePtr& module);

// x, then a = exp(x), b = negate(a), and out = add(a, b), all f32[256].
ModulePtr diamond();
// In diamond(): a copy of `a` and `b` itself go into the new fusion `fused`.
void fuseNegate(Editor& editor);

// A chain of additions, each of which also reads the first value and a constant.
std::string chainText(int length);

views::LayoutServicePtr layoutService(const QString& fault = {},
                                      std::chrono::milliseconds deadline = std::chrono::minutes(1));

}  // namespace hloscope::test
