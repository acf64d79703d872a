#pragma once

#include "views/annotations/annotation.h"
#include "views/kernels/kernel_report.h"

// Notes that quote what another view says, with whose word it is. Each is true only of one step of
// one branch, and is shown only there. Empty if the graph has nothing to pin it to.

namespace hloscope::views {

class LayoutSheet;

std::optional<Annotation> calloutOf(const Comparison& comparison, const Step& step,
                                    const Decision& decision);
// `change` is a position in sheet.changes().
std::optional<Annotation> calloutOf(const Comparison& comparison, const LayoutSheet& sheet,
                                    size_t change);
std::optional<Annotation> calloutOf(const KernelReport& report, const KernelTiming& kernel);

// "hloscope, fusion.slower" or "XLA's record".
QString creditFor(const Decision& decision);

}  // namespace hloscope::views
