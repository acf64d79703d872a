#pragma once

#include <QStringList>
#include <QWidget>

#include "views/graph/legend.h"

// The strips above and below a graph.

namespace hloscope::views {

// The way from the outermost computation to where the user is. Each step can be clicked.
class Breadcrumb : public QWidget {
  Q_OBJECT

 public:
  Breadcrumb();

  void setCrumbs(const QStringList& crumbs);
  const QStringList& crumbs() const { return crumbs_; }
  QRectF placeOf(int crumb) const;  // empty if there is no room for it

 Q_SIGNALS:
  void chosen(int crumb);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  int firstShown() const;
  int crumbAt(const QPointF& point) const;

  QStringList crumbs_;
};

class LegendStrip : public QWidget {
  Q_OBJECT

 public:
  LegendStrip();

  // `owner` keeps alive the instructions that the legend's shades point to.
  void setLegend(const Legend& legend, std::shared_ptr<const void> owner);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Legend legend_;
  std::shared_ptr<const void> owner_;
};

}  // namespace hloscope::views
