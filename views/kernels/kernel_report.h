#pragma once

#include <QStringList>
#include <memory>

#include "views/common/comparison.h"

namespace hloscope::views {

using TimingsPtr = std::shared_ptr<const Timings>;

// "our code", "our code for XLA's fusions" or, from a profile, "XLA's code".
QString whoseCode(const Timings& run);
// "−1.20 ms (−25%)", "no difference", or why the two whole runs cannot be compared.
QString describeDifference(const Timings& before, const Timings& after);
// -1 if `after` is faster by more than the noise, 1 if slower, and otherwise 0.
int signOfDifference(const Timings& before, const Timings& after);

// The kernels of one side of a comparison in words and columns, for the table and for its export.
class KernelReport {
 public:
  enum Column : uint8_t {
    Name,
    Kind,
    Median,
    Spread,
    Calls,
    Rate,
    OfCopy,
    Estimate,
    Traffic,
    Flops,
    kColumnCount
  };

  // `run` is a run of the module shown, or null. For both sides, that is the module after, and the
  // notes compare it with the one before, of which `earlier` is a run or null.
  KernelReport(ComparisonPtr comparison, TimingsPtr run, Sides sides = Sides::After,
               TimingsPtr earlier = nullptr);

  const Comparison& comparison() const { return *comparison_; }
  Side side() const { return sides_ == Sides::Before ? Side::Before : Side::After; }
  const Module& module() const { return *comparison_->side(side()).module; }
  const Timings& timings() const { return run_ ? *run_ : comparison_->side(side()).estimates; }
  bool measured() const { return run_ != nullptr; }
  bool has(Column column) const;
  // The time that ranks the kernels and gets a bar.
  Column leading() const { return measured() ? Median : Estimate; }

  QString headline() const;    // with the step that the times belong to
  QString provenance() const;  // what was measured on what, and whose code ran
  QStringList notes() const;   // that, then what is only estimated, then the side before
  QString title(Column column) const;
  QString text(const KernelTiming& kernel, Column column) const;
  QString details(const KernelTiming& kernel) const;
  double number(const KernelTiming& kernel, Column column) const;  // 0 for a column of words
  double share(const KernelTiming& kernel) const;           // of the slowest kernel's leading time
  InstrId instructionOf(const KernelTiming& kernel) const;  // or None; linear time

  // Indices of the kernels. Equal ones stay in the order of their launches.
  std::vector<size_t> sorted(Column column, Qt::SortOrder order) const;

 private:
  QString againstBefore() const;

  ComparisonPtr comparison_;
  TimingsPtr run_, earlier_;
  Sides sides_;
  double slowestUs_ = 0;
};

}  // namespace hloscope::views
