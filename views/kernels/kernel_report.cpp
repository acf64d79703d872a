#include "views/kernels/kernel_report.h"

#include <algorithm>
#include <numeric>

#include "core/support/units.h"
#include "views/common/wording.h"

namespace hloscope::views {

KernelReport::KernelReport(ComparisonPtr comparison, TimingsPtr run)
    : comparison_(std::move(comparison)), run_(std::move(run)) {
  for (const KernelTiming& kernel : timings().kernels)
    slowestUs_ = std::max(slowestUs_, number(kernel, leading()));
}

QString KernelReport::headline() const {
  const std::optional<Measured>& total = timings().total;
  return comparison_->title() + ": " + counted(std::ssize(timings().kernels), "kernel") +
         (total ? ", " + microsText(total->medianUs) + " measured for a whole run"
                : ", estimates only");
}

QString KernelReport::provenance() const {
  const QString gpu = shown(timings().estimateDevice);
  if (!measured())
    return "Nothing here was measured. The times are the cost model's estimates for the " + gpu +
           ".";
  return QString("Measured on %1 (target %2), %3. The estimates are the cost model's, for the %4.")
      .arg(shown(run_->device), shown(run_->target), counted(run_->repeats, "repeat"), gpu);
}

QString KernelReport::title(Column column) const {
  switch (column) {
    case Name: return "Kernel";
    case Kind: return "Kind";
    case Median: return "Measured on " + shown(timings().target) + "\nmedian";
    case P90: return "Measured\np90";
    case Estimate: return "Estimate for\n" + shown(timings().estimateDevice);
    case Traffic: return "Estimated\ntraffic";
    case Flops: return "Estimated\nflops";
    case kColumnCount: break;
  }
  return {};
}

QString KernelReport::text(const KernelTiming& kernel, Column column) {
  switch (column) {
    case Name: return shown(kernel.name);
    case Kind: return shown(kernel.kind);
    case Median:
    case P90: return kernel.measured ? microsText(number(kernel, column)) : "–";
    case Estimate: return "≈ " + microsText(kernel.estimateUs);
    case Traffic: return bytesText(kernel.bytes);
    case Flops: return shown(formatCount(kernel.flops));
    case kColumnCount: break;
  }
  return {};
}

double KernelReport::number(const KernelTiming& kernel, Column column) {
  switch (column) {
    case Median: return kernel.measured.value_or(Measured()).medianUs;
    case P90: return kernel.measured.value_or(Measured()).p90Us;
    case Estimate: return kernel.estimateUs;
    case Traffic: return static_cast<double>(kernel.bytes);
    case Flops: return static_cast<double>(kernel.flops);
    case Name:
    case Kind:
    case kColumnCount: break;
  }
  return 0;
}

double KernelReport::share(const KernelTiming& kernel) const {
  return slowestUs_ > 0 ? number(kernel, leading()) / slowestUs_ : 0;
}

std::vector<size_t> KernelReport::sorted(Column column, Qt::SortOrder order) const {
  const std::vector<KernelTiming>& kernels = timings().kernels;
  const auto less = [&](size_t a, size_t b) {
    if (order == Qt::DescendingOrder) std::swap(a, b);
    if (column == Name) return kernels[a].name < kernels[b].name;
    if (column == Kind) return kernels[a].kind < kernels[b].kind;
    return number(kernels[a], column) < number(kernels[b], column);
  };
  std::vector<size_t> indices(kernels.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, less);
  return indices;
}

}  // namespace hloscope::views
