#include "views/kernels/kernel_model.h"

#include "core/timeline/lineage.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

using Column = KernelReport::Column;

int alignmentOf(int column) {
  return Qt::AlignVCenter | (column <= Column::Kind ? Qt::AlignLeft : Qt::AlignRight);
}

}  // namespace

void KernelModel::setReport(std::optional<KernelReport> report) {
  beginResetModel();
  report_ = std::move(report);
  if (report_ && !(chosen_ && report_->has(sortedBy_))) {
    sortedBy_ = report_->leading();
    order_ = Qt::DescendingOrder;
  }
  rows_ = report_ ? report_->sorted(sortedBy_, order_) : std::vector<size_t>();
  endResetModel();
}

InstrId KernelModel::instructionAt(int row) const { return report_->instructionOf(kernelAt(row)); }

int KernelModel::rowOf(InstrId id) const {
  if (!report_ || !report_->module().contains(id)) return -1;
  const Module& module = report_->module();
  const std::string& name = module[outermost(module, findFusions(module), id)].name;
  for (int row = 0; row < rowCount(); ++row)
    if (kernelAt(row).instruction == name) return row;
  return -1;
}

int KernelModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int KernelModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : Column::kColumnCount;
}

QVariant KernelModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const KernelTiming& kernel = kernelAt(index.row());
  const auto column = static_cast<Column>(index.column());
  switch (role) {
    case Qt::DisplayRole: return report_->text(kernel, column);
    case Qt::ToolTipRole: return plainTip(report_->details(kernel));
    case Qt::TextAlignmentRole: return alignmentOf(column);
    case Qt::ForegroundRole:
      return column == Column::Name || column == report_->leading() ? theme().ink : theme().muted;
    case kShareRole: return column == report_->leading() ? report_->share(kernel) : QVariant();
    default: return {};
  }
}

QVariant KernelModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || !report_) return {};
  if (role == Qt::TextAlignmentRole) return alignmentOf(section);
  if (role != Qt::DisplayRole) return {};
  const char* arrow = section != sortedBy_ ? "" : order_ == Qt::AscendingOrder ? " ↑" : " ↓";
  return QString(report_->title(static_cast<Column>(section)) + arrow);
}

void KernelModel::sortBy(int column) {
  const bool words = column <= Column::Kind;
  const bool ascending = column == sortedBy_ ? order_ == Qt::DescendingOrder : words;
  sort(column, ascending ? Qt::AscendingOrder : Qt::DescendingOrder);
}

void KernelModel::sort(int column, Qt::SortOrder order) {
  if (!report_ || column < 0) return;
  chosen_ = true;
  beginResetModel();
  sortedBy_ = static_cast<Column>(column);
  order_ = order;
  rows_ = report_->sorted(sortedBy_, order_);
  endResetModel();
}

}  // namespace hloscope::views
