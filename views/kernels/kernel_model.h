#pragma once

#include <QAbstractTableModel>

#include "views/kernels/kernel_report.h"

namespace hloscope::views {

class KernelModel : public QAbstractTableModel {
 public:
  static constexpr int kShareRole = Qt::UserRole;  // the length of a cell's bar, up to 1

  using QAbstractTableModel::QAbstractTableModel;

  // Sorts as the user last asked, or else by the report's leading time, slowest first.
  void setReport(std::optional<KernelReport> report);
  const KernelReport* report() const { return report_ ? &*report_ : nullptr; }

  // None for a kernel that was made after the step, when its calls were inlined for the run.
  InstrId instructionAt(int row) const;
  int rowOf(InstrId id) const;  // of its kernel, or of the fusion that holds it; or -1

  // As a click on its title should: the largest first, or the other way round if it leads already.
  void sortBy(int column);

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  const KernelTiming& kernelAt(int row) const { return report_->timings().kernels[rows_[row]]; }

  std::optional<KernelReport> report_;
  std::vector<size_t> rows_;
  bool chosen_ = false;  // the order, by the user
  KernelReport::Column sortedBy_ = KernelReport::Name;
  Qt::SortOrder order_ = Qt::AscendingOrder;
};

}  // namespace hloscope::views
