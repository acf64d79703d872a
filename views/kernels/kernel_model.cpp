#include "views/kernels/kernel_model.h"

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

using Column = KernelReport::Column;

int alignmentOf(int column) {
  return Qt::AlignVCenter | (column <= Column::Kind ? Qt::AlignLeft : Qt::AlignRight);
}

}  // namespace

void KernelModel::setReport(KernelReport report) {
  beginResetModel();
  sortedBy_ = report.leading();
  order_ = Qt::DescendingOrder;
  rows_ = report.sorted(sortedBy_, order_);
  report_ = std::move(report);
  endResetModel();
}

InstrId KernelModel::instructionAt(int row) const {
  const Module& module = *report_->comparison().after.module;
  return module.findInstruction(kernelAt(row).instruction).value_or(InstrId::None);
}

int KernelModel::rowOf(InstrId id) const {
  if (!report_ || !report_->comparison().after.module->contains(id)) return -1;
  const Module& module = *report_->comparison().after.module;
  if (module[id].parent != module.header.entry)
    for (const InstrId outer : module.entry().instructions)
      if (module[outer].op == Op::Fusion && module[outer].callees.front() == module[id].parent)
        id = outer;
  for (int row = 0; row < rowCount(); ++row)
    if (kernelAt(row).instruction == module[id].name) return row;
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
    case Qt::DisplayRole: return KernelReport::text(kernel, column);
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

void KernelModel::sort(int column, Qt::SortOrder order) {
  if (!report_ || column < 0) return;
  beginResetModel();
  sortedBy_ = static_cast<Column>(column);
  order_ = order;
  rows_ = report_->sorted(sortedBy_, order_);
  endResetModel();
}

}  // namespace hloscope::views
