#pragma once

#include <QAbstractScrollArea>

#include "views/common/selection.h"
#include "views/common/sheet.h"

namespace hloscope::views {

// Scrolls a sheet and joins it to the selection.
class SheetView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  explicit SheetView(Selection& selection, QWidget* parent = nullptr);

  void setSheet(SheetPtr sheet);
  // Shows a message in place of a sheet.
  void setEmpty(const QString& title, const QString& hint);
  const SheetPtr& sheet() const { return sheet_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void updateScrollRange();
  void revealSelection();
  QPointF toSheet(const QPointF& point) const;

  Selection& selection_;
  SheetPtr sheet_;
  QString emptyTitle_, emptyHint_;
};

}  // namespace hloscope::views
