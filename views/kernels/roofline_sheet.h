#pragma once

#include "views/common/sheet.h"
#include "views/kernels/kernel_report.h"

namespace hloscope::views {

// Each kernel's rate of arithmetic against its arithmetic for each byte, under the device's limits.
// Measured kernels are solid and stand under a measured roof; estimates are hollow.
class RooflineSheet : public Sheet {
 public:
  struct Point {
    size_t kernel;
    double intensity, rate;  // as powers of ten: flops a byte, and flops a second
  };

  RooflineSheet(KernelReport report, double height);

  const std::vector<Point>& points() const { return points_; }  // the slowest first
  QPointF positionOf(const Point& point, double width) const;

  double height() const override { return height_; }
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  struct Roof {
    double level;  // as a power of ten
    QString label;
  };

  void findRoofs();
  QRectF plot(double width) const;
  const KernelTiming* kernelAt(const QPointF& point, double width) const;
  void paintAxes(QPainter& painter, double width) const;
  void paintRoofs(QPainter& painter, double width) const;
  void paintPoints(QPainter& painter, const Exposure& exposure) const;

  KernelReport report_;
  double height_;
  std::vector<Point> points_;
  std::optional<Roof> bandwidth_;
  std::vector<Roof> ceilings_;  // the highest last
  QRectF range_;                // of intensity and rate
};

}  // namespace hloscope::views
