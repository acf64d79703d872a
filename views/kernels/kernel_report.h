#pragma once

#include <QString>
#include <memory>

#include "views/common/comparison.h"

namespace hloscope::views {

using TimingsPtr = std::shared_ptr<const Timings>;

// The kernels of one step in words and columns, for the table and for its export.
class KernelReport {
 public:
  enum Column : uint8_t { Name, Kind, Median, P90, Estimate, Traffic, Flops, kColumnCount };

  // `run` is a run of the comparison's module after, or null if it has not been run.
  KernelReport(ComparisonPtr comparison, TimingsPtr run);

  const Comparison& comparison() const { return *comparison_; }
  const Timings& timings() const { return run_ ? *run_ : comparison_->estimates; }
  bool measured() const { return run_ != nullptr; }
  bool has(Column column) const { return measured() || (column != Median && column != P90); }
  // The time that ranks the kernels and gets a bar.
  Column leading() const { return measured() ? Median : Estimate; }

  QString headline() const;    // with the step that the times belong to
  QString provenance() const;  // what was measured on what, and what is only estimated
  QString title(Column column) const;
  static QString text(const KernelTiming& kernel, Column column);
  static double number(const KernelTiming& kernel, Column column);  // 0 for a column of words
  double share(const KernelTiming& kernel) const;  // of the slowest kernel's leading time

  // Indices of the kernels. Equal ones stay in the order of their launches.
  std::vector<size_t> sorted(Column column, Qt::SortOrder order) const;

 private:
  ComparisonPtr comparison_;
  TimingsPtr run_;
  double slowestUs_ = 0;
};

}  // namespace hloscope::views
