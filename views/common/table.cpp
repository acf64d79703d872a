#include "views/common/table.h"

#include <QHeaderView>
#include <QTableView>

namespace hloscope::views {

QTableView* makeTable(QAbstractItemModel* model, const char* accessibleName) {
  auto* table = new QTableView;
  table->setModel(model);
  table->setAccessibleName(accessibleName);
  table->setFrameShape(QFrame::NoFrame);
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->setTabKeyNavigation(false);
  table->setSelectionBehavior(QAbstractItemView::SelectRows);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table->horizontalHeader()->setHighlightSections(false);
  table->horizontalHeader()->setResizeContentsPrecision(200);
  table->verticalHeader()->hide();
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 9);
  return table;
}

}  // namespace hloscope::views
