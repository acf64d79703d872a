#include "views/timeline/choice_list.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr int kIdRole = Qt::UserRole, kDetailRole = Qt::UserRole + 1;
constexpr int kDetailHeight = 15;

int alignmentOf(int column) {
  return Qt::AlignTop | (column == 0 ? Qt::AlignLeft : Qt::AlignRight);
}

}  // namespace

ChoiceList::ChoiceList(const QString& name, const std::vector<Column>& columns, QWidget* parent)
    : QTreeWidget(parent) {
  setAccessibleName(name);
  setFrameShape(NoFrame);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setColumnCount(static_cast<int>(columns.size()));
  header()->setStretchLastSection(false);
  header()->setSectionsMovable(false);
  header()->setSectionResizeMode(QHeaderView::Fixed);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  for (int column = 0; column < columnCount(); ++column) {
    headerItem()->setText(column, columns[column].title);
    headerItem()->setToolTip(column, columns[column].meaning);
    headerItem()->setData(column, Qt::TextAlignmentRole, alignmentOf(column));
    if (column > 0)
      header()->resizeSection(column, fontMetrics().horizontalAdvance(columns[column].widest) + 18);
  }
  connect(this, &QTreeWidget::itemSelectionChanged, this, [this] {
    if (!filling_ && !selectedItems().empty())
      Q_EMIT chosen(selectedItems().front()->data(0, kIdRole).toInt());
  });
}

// Items are kept where they can be, because this may be called from a click on one.
void ChoiceList::setRows(const std::vector<Row>& rows, int current) {
  filling_ = true;
  const bool detailed =
      std::ranges::any_of(rows, [](const Row& row) { return !row.detail.isEmpty(); });
  rowHeight_ = fontMetrics().height() + 7 + (detailed ? kDetailHeight : 0);
  while (topLevelItemCount() > std::ssize(rows)) delete takeTopLevelItem(topLevelItemCount() - 1);
  for (int position = 0; position < std::ssize(rows); ++position) {
    if (position == topLevelItemCount()) addTopLevelItem(new QTreeWidgetItem);
    setRow(position, rows[position]);
    if (rows[position].id == current && !topLevelItem(position)->isSelected())
      setCurrentItem(topLevelItem(position));
  }
  filling_ = false;
  scheduleDelayedItemsLayout();
  updateGeometry();
}

void ChoiceList::setRow(int position, const Row& row) {
  QTreeWidgetItem& item = *topLevelItem(position);
  item.setData(0, kIdRole, row.id);
  item.setData(0, kDetailRole, row.detail);
  item.setSizeHint(0, {0, rowHeight_});
  item.setToolTip(0, plainTip((row.cells.front() + '\n' + row.detail).trimmed()));
  for (int column = 0; column < columnCount(); ++column) {
    item.setText(column, row.cells.value(column));
    item.setData(column, Qt::TextAlignmentRole, alignmentOf(column));
  }
  viewport()->update();  // the second line runs under every column
}

int ChoiceList::heightFor(int rows) const {
  return header()->sizeHint().height() + std::min(topLevelItemCount(), rows) * rowHeight_ + 3;
}

QSize ChoiceList::sizeHint() const { return {200, heightFor(5)}; }
QSize ChoiceList::minimumSizeHint() const { return {100, heightFor(3)}; }

void ChoiceList::mousePressEvent(QMouseEvent* event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier)) return QTreeWidget::mousePressEvent(event);
  if (const QTreeWidgetItem* item = itemAt(event->pos()))
    Q_EMIT baselineChosen(item->data(0, kIdRole).toInt());
}

void ChoiceList::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
  QTreeWidget::drawRow(painter, option, index);
  const QRectF line(10, option.rect.bottom() - kDetailHeight - 1, viewport()->width() - 20,
                    kDetailHeight);
  painter->save();
  drawLabel(*painter, line, index.siblingAtColumn(0).data(kDetailRole).toString(), Face::Small,
            theme().muted);
  painter->restore();
}

}  // namespace hloscope::views
