#include "views/kernels/kernel_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTableView>

#include "views/common/table.h"
#include "views/common/theme.h"
#include "views/kernels/kernel_sheet.h"

namespace hloscope::views {
namespace {

class BarDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    if (const QVariant share = index.data(KernelModel::kShareRole); share.isValid())
      drawTimeBar(*painter, option.rect, share.toDouble(), index.column() == KernelReport::Median);
  }
};

}  // namespace

KernelView::KernelView(Selection& selection, QWidget* parent)
    : QWidget(parent),
      selection_(selection),
      notice_(new Notice),
      headline_(makePlainLabel()),
      provenance_(makePlainLabel()),
      table_(makeTable(&model_, "Kernels")) {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  headline_->setFont(fontOf(Face::Title));
  headline_->setContentsMargins(16, 13, 16, 3);
  provenance_->setFont(fontOf(Face::Small));
  provenance_->setForegroundRole(QPalette::PlaceholderText);
  provenance_->setContentsMargins(16, 0, 16, 12);
  provenance_->setWordWrap(true);
  table_->setItemDelegate(new BarDelegate(this));
  table_->setSortingEnabled(true);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  for (QWidget* part : std::initializer_list<QWidget*>{notice_, headline_, provenance_})
    column->addWidget(part);
  column->addWidget(table_, 1);

  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& rows) {
            if (!following_ && !rows.empty())
              selection_.select({model_.instructionAt(rows.front().top())}, this);
          });
  connect(&model_, &KernelModel::modelReset, this, &KernelView::showSelection);
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    if (source != this) showSelection();
  });
}

void KernelView::setReport(KernelReport report) {
  headline_->setText(report.headline());
  provenance_->setText(report.provenance());
  model_.setReport(std::move(report));

  const KernelReport& shown = *model_.report();
  QHeaderView& header = *table_->horizontalHeader();
  header.setSortIndicator(shown.leading(), Qt::DescendingOrder);
  for (int index = 0; index < KernelReport::kColumnCount; ++index) {
    const auto column = static_cast<KernelReport::Column>(index);
    table_->setColumnHidden(index, !shown.has(column));
    const bool stretches = column == shown.leading();
    header.setSectionResizeMode(index, stretches ? QHeaderView::Stretch : QHeaderView::Interactive);
    if (stretches) continue;
    table_->resizeColumnToContents(index);
    table_->setColumnWidth(index, std::min(table_->columnWidth(index), 240));
  }
}

void KernelView::showSelection() {
  const QScopedValueRollback guard(following_, true);
  if (const int row = model_.rowOf(selection_.primary()); row >= 0)
    table_->selectRow(row);
  else
    table_->clearSelection();
}

}  // namespace hloscope::views
