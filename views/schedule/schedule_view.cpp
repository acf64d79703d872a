#include "views/schedule/schedule_view.h"

#include <QBoxLayout>

#include "views/schedule/memory_chart.h"
#include "views/schedule/order_sheet.h"

namespace hloscope::views {

ScheduleView::ScheduleView(Selection& selection, QWidget* parent)
    : QWidget(parent), chart_(new SheetView(selection)), order_(new SheetView(selection)) {
  chart_->setAccessibleName("Memory curves");
  chart_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  order_->setAccessibleName("Order of the instructions");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(1);
  column->addWidget(chart_);
  column->addWidget(order_, 1);
}

void ScheduleView::setComparison(const ComparisonPtr& comparison, Sides sides) {
  auto chart = std::make_shared<MemoryChart>(comparison, sides);
  chart_->setFixedHeight(static_cast<int>(chart->height()));
  chart_->setSheet(std::move(chart));
  order_->setSheet(std::make_shared<OrderSheet>(comparison, sides));
}

}  // namespace hloscope::views
