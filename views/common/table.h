#pragma once

class QAbstractItemModel;
class QTableView;

namespace hloscope::views {

// A table of whole rows, all of one height, which stays quick with a million of them.
QTableView* makeTable(QAbstractItemModel* model, const char* accessibleName);

}  // namespace hloscope::views
