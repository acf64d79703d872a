#include "views/kernels/kernel_report.h"

#include <algorithm>
#include <numeric>

#include "core/support/units.h"
#include "core/xla_dump/profile.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

QString percentText(double share) { return QString::number(100 * share, 'f', 0) + "%"; }

QString rateText(double bytesPerSecond) {
  if (bytesPerSecond < 1e9) return QString::number(bytesPerSecond / 1e6, 'f', 0) + " MB/s";
  return QString::number(bytesPerSecond / 1e9, 'f', bytesPerSecond < 1e11 ? 1 : 0) + " GB/s";
}

// Null if they can be compared.
const char* obstacleBetween(const Timings& before, const Timings& after) {
  if (!before.total || !after.total) return "a profile has no time for a whole run";
  if (before.device != after.device) return "not measured alike, so not compared";
  if (std::min(before.repeats, after.repeats) < 2) return "one run says nothing of its noise";
  return nullptr;
}

}  // namespace

QString whoseCode(const Timings& run) {
  if (run.target == xla::kProfileTarget) return "XLA's code";
  return run.givenFusions ? "our code for XLA's fusions" : "our code";
}

int signOfDifference(const Timings& before, const Timings& after) {
  if (obstacleBetween(before, after) != nullptr || !differs(*before.total, *after.total)) return 0;
  return after.total->medianUs < before.total->medianUs ? -1 : 1;
}

QString describeDifference(const Timings& before, const Timings& after) {
  if (const char* obstacle = obstacleBetween(before, after)) return obstacle;
  if (signOfDifference(before, after) == 0) return "no difference";
  const double was = before.total->medianUs, gap = std::abs(after.total->medianUs - was);
  const QString sign = signOfDifference(before, after) < 0 ? "−" : "+";
  return sign + microsText(gap) + (was > 0 ? " (" + sign + percentText(gap / was) + ")" : "");
}

KernelReport::KernelReport(ComparisonPtr comparison, TimingsPtr run, Sides sides,
                           TimingsPtr earlier)
    : comparison_(std::move(comparison)),
      run_(std::move(run)),
      earlier_(std::move(earlier)),
      sides_(sides) {
  for (const KernelTiming& kernel : timings().kernels)
    slowestUs_ = std::max(slowestUs_, number(kernel, leading()));
}

bool KernelReport::has(Column column) const {
  if (column == OfCopy) return timings().copyBytesPerSecond.has_value();
  return measured() || column < Median || column >= Estimate;
}

QString KernelReport::headline() const {
  const bool plain = comparison_->span == Span::Step && side() == Side::After;
  const QString start = (plain ? comparison_->title() : comparison_->caption(side())) + ": " +
                        counted(std::ssize(timings().kernels), "kernel");
  if (!measured()) return start + ", estimates only";
  if (!run_->total) return start + ", measured by XLA's profiler";
  return start + ", " + microsText(run_->total->medianUs) + " measured for a whole run";
}

QString KernelReport::provenance() const {
  if (!measured())
    return "Nothing here was measured. The times are the cost model's estimates for the " +
           shown(timings().estimateDevice) + ".";
  QString text = "Measured on " + shown(run_->device) + ": " + whoseCode(*run_) + ", " +
                 counted(run_->repeats, "repeat");
  if (run_->total && run_->repeats > 1) text += ", ±" + microsText(run_->total->noiseUs);
  if (run_->graph) text += ". As one CUDA graph: " + microsText(run_->graph->medianUs);
  return text + ".";
}

QStringList KernelReport::notes() const {
  QStringList lines{provenance()};
  if (measured())
    lines << "Figures are for one call; traffic and flops are the cost model's." +
                 (run_->copyBytesPerSecond
                      ? " A large copy was measured at " + rateText(*run_->copyBytesPerSecond) + "."
                      : "");
  if (sides_ == Sides::Both && comparison_->changed()) lines << againstBefore();
  return lines;
}

QString KernelReport::againstBefore() const {
  const ComparedModule &was = comparison_->before, &is = comparison_->after;
  QString text =
      "Against " +
      (comparison_->span == Span::Step ? "the step before" : comparison_->caption(Side::Before)) +
      ": estimated " +
      fromTo(microsText(was.summary.estimateUs), microsText(is.summary.estimateUs));
  if (was.estimates.estimateDevice != is.estimates.estimateDevice)
    text += " (" + fromTo(shown(was.estimates.estimateDevice), shown(is.estimates.estimateDevice)) +
            ")";
  if (!run_ || !earlier_) return text + "; Run Both Sides measures the difference.";
  if (run_->total && earlier_->total)
    text += "; measured " + microsText(earlier_->total->medianUs) + " → " +
            microsText(run_->total->medianUs);
  return text + ", " + describeDifference(*earlier_, *run_) + ".";
}

QString KernelReport::title(Column column) const {
  switch (column) {
    case Name: return "Kernel";
    case Kind: return "Kind";
    case Median: return "Measured\nmedian";
    case Spread: return "Spread,\nmin–p90";
    case Calls: return "Calls";
    case Rate: return "Bytes a\nsecond";
    case OfCopy: return "Of a\ncopy";
    case Estimate: return "Estimate for\n" + shown(timings().estimateDevice);
    case Traffic: return "Est.\ntraffic";
    case Flops: return "Est.\nflops";
    case kColumnCount: break;
  }
  return {};
}

QString KernelReport::text(const KernelTiming& kernel, Column column) const {
  const double value = number(kernel, column);
  const bool timed = kernel.measured.has_value();
  switch (column) {
    case Name: return shown(kernel.name);
    case Kind: return shown(kernel.kind);
    case Median: return timed ? microsText(value) : "not run";
    case Spread: return timed && timings().repeats > 1 ? percentText(value) : "–";
    case Calls: return numberText(kernel.calls);
    case Rate: return timed ? rateText(value) : "–";
    case OfCopy: return timed ? percentText(value) : "–";
    case Estimate: return "≈ " + microsText(kernel.estimateUs);
    case Traffic: return bytesText(kernel.bytes);
    case Flops: return shown(formatCount(kernel.flops));
    case kColumnCount: break;
  }
  return {};
}

QString KernelReport::details(const KernelTiming& kernel) const {
  QString text = shown(kernel.name) + ", " + shown(kernel.kind);
  if (const std::optional<Measured>& time = kernel.measured)
    text += "\nMeasured on " + shown(timings().device) + ": median " + microsText(time->medianUs) +
            ", min " + microsText(time->minUs) + ", p90 " + microsText(time->p90Us);
  return text + "\nEstimated for the " + shown(timings().estimateDevice) + ": " +
         microsText(kernel.estimateUs) + ", " + bytesText(kernel.bytes) + ", " +
         shown(formatCount(kernel.flops)) + " flops";
}

double KernelReport::number(const KernelTiming& kernel, Column column) const {
  const Measured time = kernel.measured.value_or(Measured());
  const auto overMedian = [&](double amount) {
    return time.medianUs > 0 ? amount / time.medianUs : 0;
  };
  const double rate = overMedian(1e6 * static_cast<double>(kernel.bytes));
  switch (column) {
    case Median: return time.medianUs;
    case Spread: return overMedian(time.p90Us - time.minUs);
    case Calls: return static_cast<double>(kernel.calls);
    case Rate: return rate;
    case OfCopy: return rate / std::max(timings().copyBytesPerSecond.value_or(1), 1.0);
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

InstrId KernelReport::instructionOf(const KernelTiming& kernel) const {
  return module().findInstruction(kernel.instruction).value_or(InstrId::None);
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
