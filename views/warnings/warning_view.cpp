#include "views/warnings/warning_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QStandardItemModel>
#include <QStyledItemDelegate>
#include <QTableView>

#include "views/common/table.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

// Nobody reads further, and the rows are made on the window's thread.
constexpr size_t kMaxRows = 200;

// Qt measures wrapped text without the style sheet's padding, and would then cut it short.
class PaddedDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem inner = option;
    inner.rect.adjust(0, 0, -12, 0);
    return QStyledItemDelegate::sizeHint(inner, index) + QSize(0, 9);
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    if (index.column() == 0) option->palette.setColor(QPalette::Text, theme().warning);
  }
};

QList<QStandardItem*> rowOf(int line, const QString& message) {
  auto* place = new QStandardItem(line > 0 ? QString("line %1").arg(line) : QString());
  place->setData(line);
  place->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto* text = new QStandardItem(message);
  text->setToolTip(plainTip(message));
  return {place, text};
}

}  // namespace

WarningView::WarningView(QWidget* parent)
    : QWidget(parent),
      model_(new QStandardItemModel(0, 2, this)),
      table_(makeTable(model_, "Warnings")) {
  table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table_->setWordWrap(true);
  table_->setItemDelegate(new PaddedDelegate(this));
  // The signal comes before the column has its new width.
  connect(table_->horizontalHeader(), &QHeaderView::sectionResized, table_,
          &QTableView::resizeRowsToContents, Qt::QueuedConnection);
  table_->horizontalHeader()->hide();
  table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  table_->horizontalHeader()->setStretchLastSection(true);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(table_);

  const auto lineAt = [this](const QModelIndex& index) {
    return model_->item(index.row())->data().toInt();
  };
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this, lineAt](const QItemSelection& rows) {
            if (!rows.empty()) Q_EMIT lineChosen(lineAt(rows.front().topLeft()));
          });
  connect(table_, &QTableView::activated, this,
          [this, lineAt](const QModelIndex& index) { Q_EMIT lineActivated(lineAt(index)); });
}

void WarningView::setWarnings(std::span<const Diagnostic> warnings) {
  table_->selectionModel()->reset();
  model_->setRowCount(0);
  for (const Diagnostic& warning : warnings.first(std::min(warnings.size(), kMaxRows)))
    model_->appendRow(rowOf(warning.where.line, shown(warning.message)));
  if (warnings.size() > kMaxRows)
    model_->appendRow(rowOf(
        0, QString("And %1 more, which `hloscope check` lists.").arg(warnings.size() - kMaxRows)));
  table_->resizeRowsToContents();
}

QSize WarningView::sizeHint() const {
  return {600, 6 * table_->verticalHeader()->defaultSectionSize()};
}

}  // namespace hloscope::views
