#pragma once

#include <QPaintDevice>
#include <QPaintEngine>

namespace hloscope::views {

// Lets a QPainter draw on an engine of ours. It has no edges, and a screen's resolution.
class EngineDevice : public QPaintDevice {
 public:
  explicit EngineDevice(QPaintEngine& engine) : engine_(engine) {}
  QPaintEngine* paintEngine() const override { return &engine_; }

 protected:
  int metric(PaintDeviceMetric which) const override {
    switch (which) {
      case PdmDpiX:
      case PdmDpiY:
      case PdmPhysicalDpiX:
      case PdmPhysicalDpiY: return 96;
      case PdmDepth: return 32;
      case PdmDevicePixelRatio: return 1;
      case PdmDevicePixelRatioScaled: return static_cast<int>(devicePixelRatioFScale());
      default: return 1 << 24;
    }
  }

 private:
  QPaintEngine& engine_;
};

// An engine that is handed everything as it was drawn, and does nothing with it.
class IdleEngine : public QPaintEngine {
 public:
  IdleEngine() : QPaintEngine(AllFeatures) {}
  bool begin(QPaintDevice* /*device*/) override { return true; }
  bool end() override { return true; }
  Type type() const override { return User; }
  void updateState(const QPaintEngineState& /*state*/) override {}
  void drawPath(const QPainterPath& /*path*/) override {}
  void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override {}
  void drawPixmap(const QRectF& /*to*/, const QPixmap& /*pixmap*/,
                  const QRectF& /*from*/) override {}
  using QPaintEngine::drawPolygon;
};

}  // namespace hloscope::views
