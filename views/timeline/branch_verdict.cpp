#include "views/timeline/branch_verdict.h"

#include <cmath>

#include "views/common/wording.h"

namespace hloscope::views {
namespace {

QString microsChangeText(double beforeUs, double afterUs) {
  const QString was = microsText(beforeUs), is = microsText(afterUs);
  if (was == is) return is + " for both";
  if (beforeUs <= 0) return fromTo(was, is);
  return QString("%1 (%2%3%)")
      .arg(fromTo(was, is), afterUs > beforeUs ? "+" : "−")
      .arg(100 * std::abs(afterUs - beforeUs) / beforeUs, 0, 'f', 1);
}

QString byEstimate(const Comparison& comparison) {
  const ComparedModule &before = comparison.before, &after = comparison.after;
  const QString devices =
      fromTo(shown(before.branch->device.name, 60), shown(after.branch->device.name, 60));
  return "Estimated on " + devices + ": " +
         microsChangeText(before.summary.estimateUs, after.summary.estimateUs) + ", " +
         fromTo(numberText(before.summary.kernels), numberText(after.summary.kernels)) +
         (before.summary.kernels == 1 && after.summary.kernels == 1 ? " kernel, " : " kernels, ") +
         fromTo(bytesText(before.summary.trafficBytes), bytesText(after.summary.trafficBytes)) +
         " of traffic.";
}

QString byMeasurement(const Timings* before, const Timings* after) {
  const auto measured = [](const Timings* timings) { return timings && timings->total; };
  if (!measured(before) || !measured(after))
    return measured(before) || measured(after) ? "Only one of the two has been measured."
                                               : "Neither has been measured.";
  if (before->device != after->device || before->target != after->target)
    return "The two were measured in different ways, so their times do not compare.";
  const Measured &was = *before->total, &is = *after->total;
  const QString where = "Measured on " + shown(after->device, 60) + ": ";
  if (differs(was, is)) return where + microsChangeText(was.medianUs, is.medianUs) + ".";
  return where + "no difference beyond the noise (" + microsText(was.medianUs) + " and " +
         microsText(is.medianUs) + ").";
}

}  // namespace

QStringList branchVerdict(const Comparison& comparison, const Timings* before,
                          const Timings* after) {
  if (!comparison.verified()) return {"Only whole, well-typed modules can be estimated."};
  return {byEstimate(comparison), byMeasurement(before, after)};
}

}  // namespace hloscope::views
