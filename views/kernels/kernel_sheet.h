#pragma once

#include "views/common/sheet.h"
#include "views/kernels/kernel_report.h"

namespace hloscope::views {

// The kernel table as a picture, slowest kernel first.
class KernelSheet : public Sheet {
 public:
  explicit KernelSheet(KernelReport report);

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;

 private:
  double top() const;
  void paintColumn(QPainter& painter, KernelReport::Column column, double left, double width,
                   const QRectF& visible) const;

  KernelReport report_;
  std::vector<size_t> rows_;
};

void drawKernelHeading(QPainter& painter, double width, const QString& title,
                       const QStringList& notes);
// The bar in a cell, left of its number or under it. An estimate's is hollow, so it never looks
// measured.
void drawTimeBar(QPainter& painter, const QRectF& cell, double share, bool measured);

}  // namespace hloscope::views
