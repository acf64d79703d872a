#pragma once

#include <QStringList>
#include <QTreeWidget>
#include <vector>

namespace hloscope::views {

// A short list from which one row is in view, such as a dump's modules or the branches. Each row
// has a name, some figures, and perhaps a second line.
class ChoiceList : public QTreeWidget {
  Q_OBJECT

 public:
  struct Column {
    const char *title, *meaning, *widest;
  };
  struct Row {
    int id = 0;
    QStringList cells;
    QString detail;
  };

  // The first column takes the width that the others leave.
  ChoiceList(const QString& name, const std::vector<Column>& columns, QWidget* parent = nullptr);

  void setRows(const std::vector<Row>& rows, int current);
  void setRow(int position, const Row& row);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 Q_SIGNALS:
  void chosen(int id);
  void baselineChosen(int id);  // by a Ctrl+click

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

 private:
  int heightFor(int rows) const;

  int rowHeight_ = 0;
  bool filling_ = false;
};

}  // namespace hloscope::views
