#include "views/kernels/kernel_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTableView>

#include "views/common/table.h"
#include "views/common/theme.h"
#include "views/kernels/kernel_sheet.h"

namespace hloscope::views {
namespace {

constexpr int kMaxColumnWidth = 220;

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
  headline_->setContentsMargins(10, 13, 10, 3);
  provenance_->setFont(fontOf(Face::Small));
  provenance_->setForegroundRole(QPalette::PlaceholderText);
  provenance_->setContentsMargins(10, 0, 10, 12);
  provenance_->setWordWrap(true);
  table_->setItemDelegate(new BarDelegate(this));
  table_->setSortingEnabled(true);
  // The model puts the arrow in the title, where it cannot cover any text.
  table_->horizontalHeader()->setSortIndicatorShown(false);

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
    table_->resizeColumnToContents(index);
    table_->setColumnWidth(index, std::min(table_->columnWidth(index), kMaxColumnWidth));
  }
  widenBars();
}

// The bars get the width that is left, but never squeeze their numbers.
void KernelView::widenBars() {
  if (model_.report() == nullptr) return;
  const int bars = model_.report()->leading();
  const QHeaderView& header = *table_->horizontalHeader();
  const int others = header.length() - header.sectionSize(bars);
  const int room = width() - table_->verticalScrollBar()->sizeHint().width();
  table_->setColumnWidth(bars, std::max(header.sectionSizeHint(bars), room - others));
}

void KernelView::resizeEvent(QResizeEvent* /*event*/) { widenBars(); }

void KernelView::showSelection() {
  const QScopedValueRollback guard(following_, true);
  if (const int row = model_.rowOf(selection_.primary()); row >= 0)
    table_->selectRow(row);
  else
    table_->clearSelection();
}

}  // namespace hloscope::views
