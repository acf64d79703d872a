// QSvgGenerator repeats the whole state around every shape, and in Qt 6.4 it cannot clip. This
// writes a third of the bytes, which a walkthrough needs, and shapes that an editor can take apart.

#include "views/export/svg_writer.h"

#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "views/export/engine_device.h"

namespace hloscope::views {
namespace {

double rounded(double value) { return std::round(value * 100) / 100 + 0.0; }

// The radius of its corners, if a path is what QPainter makes of a rounded rectangle.
std::optional<double> radiusOf(const QPainterPath& path) {
  if (path.elementCount() < 13 || path.elementCount() > 17) return std::nullopt;
  const QRectF box = path.controlPointRect();
  const double radius = path.elementAt(0).y - box.top();
  QPainterPath same;
  same.setFillRule(path.fillRule());
  same.addRoundedRect(box, radius, radius);
  return radius > 0 && same == path ? std::optional(radius) : std::nullopt;
}

// Our painters only move and scale, so every coordinate is written as it is on the page.
class SvgEngine final : public IdleEngine {
 public:
  SvgEngine(std::string& out, std::string_view idPrefix) : out_(out), idPrefix_(idPrefix) {}

  bool end() override {
    clipTo(std::nullopt);
    return true;
  }

  void drawRects(const QRectF* boxes, int count) override {
    for (const QRectF& box : std::span(boxes, count)) writeRect(box, 0);
  }
  using QPaintEngine::drawRects;

  void drawEllipse(const QRectF& box) override {
    const QRectF its = beginShape().mapRect(box);
    write(R"(<ellipse cx="{}" cy="{}" rx="{}" ry="{}")", rounded(its.center().x()),
          rounded(its.center().y()), rounded(its.width() / 2), rounded(its.height() / 2));
    endShape(true);
  }
  using QPaintEngine::drawEllipse;

  void drawPath(const QPainterPath& path) override {
    if (path.isEmpty()) return;
    if (const std::optional<double> radius = radiusOf(path))
      return writeRect(path.controlPointRect(), *radius);
    const QTransform& transform = beginShape();
    out_ += "<path d=\"";
    for (int index = 0; index < path.elementCount(); ++index)
      writePoint("MLC "[path.elementAt(index).type], transform.map(QPointF(path.elementAt(index))));
    out_ += '"';
    endShape(true);
  }

  void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
    const QTransform& transform = beginShape();
    out_ += "<path d=\"";
    for (int index = 0; index < count; ++index)
      writePoint(index == 0 ? 'M' : 'L', transform.map(points[index]));
    out_ += mode == PolylineMode ? "\"" : "Z\"";
    endShape(mode != PolylineMode);
  }
  using IdleEngine::drawPolygon;

  void drawTextItem(const QPointF& point, const QTextItem& item) override {
    const QPointF at = beginShape().map(point);
    if (clip_ && !clip_->contains(at)) return;
    const QFont font = item.font();
    write(R"(<text x="{}" y="{}" font-size="{}")", rounded(at.x()), rounded(at.y()),
          rounded(font.pixelSize() * scale()));
    if (font.bold()) out_ += " font-weight=\"bold\"";
    if (font.family() != sans_)
      write(R"( font-family="{}, monospace")", escapeMarkup(font.family()));
    const QString text = item.text();
    if (text.startsWith(' ') || text.contains("  ")) out_ += " xml:space=\"preserve\"";
    writeColor("fill", painter()->pen().color());
    write(">{}</text>\n", escapeMarkup(text));
  }

 private:
  template <typename... Args>
  void write(fmt::format_string<Args...> text, Args&&... args) {
    fmt::format_to(std::back_inserter(out_), text, std::forward<Args>(args)...);
  }

  double scale() const { return painter()->worldTransform().m11(); }

  void writePoint(char command, const QPointF& point) {
    write("{}{} {}", command, rounded(point.x()), rounded(point.y()));
  }

  void writeBox(const QRectF& box) {
    write(R"(<rect x="{}" y="{}" width="{}" height="{}")", rounded(box.x()), rounded(box.y()),
          rounded(box.width()), rounded(box.height()));
  }

  void writeRect(const QRectF& box, double radius) {
    writeBox(beginShape().mapRect(box));
    if (radius > 0) write(R"( rx="{}")", rounded(radius * scale()));
    endShape(true);
  }

  void writeColor(const char* name, const QColor& color) {
    write(R"( {}="#{:06x}")", name, color.rgb() & 0xffffffU);
    if (color.alpha() < 255) write(R"( {}-opacity="{}")", name, rounded(color.alphaF()));
  }

  void writePen(const QPen& pen) {
    const double width = pen.isCosmetic() ? std::max(pen.widthF(), 0.5) : pen.widthF() * scale();
    writeColor("stroke", pen.color());
    write(R"( stroke-width="{:.3g}")", width);
    if (pen.capStyle() == Qt::RoundCap) out_ += R"( stroke-linecap="round")";
    if (pen.style() == Qt::SolidLine) return;
    // Square caps lengthen each dash by the pen's width.
    const QList<qreal> pattern = pen.dashPattern();
    const double cap = pen.capStyle() == Qt::SquareCap ? 1 : 0;
    write(R"( stroke-dasharray="{:.3g} {:.3g}")", (pattern.value(0) + cap) * width,
          std::max(pattern.value(1) - cap, 0.0) * width);
  }

  void clipTo(const std::optional<QRectF>& clip) {
    if (clip == clip_) return;
    if (clip_) out_ += "</g>\n";
    clip_ = clip;
    if (!clip) return;
    write(R"(<clipPath id="{}-{}">)", idPrefix_, ++clips_);
    writeBox(*clip);
    write("/></clipPath><g clip-path=\"url(#{}-{})\">\n", idPrefix_, clips_);
  }

  const QTransform& beginShape() {
    const QTransform& transform = painter()->worldTransform();
    clipTo(painter()->hasClipping()
               ? std::optional(transform.mapRect(painter()->clipBoundingRect()))
               : std::nullopt);
    return transform;
  }

  void endShape(bool filled) {
    if (filled && painter()->brush().style() != Qt::NoBrush)
      writeColor("fill", painter()->brush().color());
    if (painter()->pen().style() != Qt::NoPen) writePen(painter()->pen());
    out_ += "/>\n";
  }

  std::string& out_;
  std::string_view idPrefix_;
  const QString sans_ = fontOf(Face::Body).family();
  std::optional<QRectF> clip_;
  int clips_ = 0;
};

}  // namespace

std::string escapeMarkup(const QString& text) {
  QString safe = text.toHtmlEscaped();
  for (QChar& c : safe)
    if ((c < u' ' && c != u'\n') || c.isNonCharacter()) c = u' ';
  return safe.toStdString();
}

std::string toSvg(const Picture& picture, std::string_view idPrefix) {
  // A page of a set size counts in points, so that a font-size in the file is the size in print.
  const bool inPoints = picture.preset.width > 0;
  const double scale = inPoints ? picture.unit() : 1;
  const QSizeF size = picture.page.size * scale;
  std::string svg =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}{2}" height="{1}{2}" )"
                  R"(viewBox="0 0 {0} {1}" role="img" fill="none" stroke-linejoin="round" )"
                  R"(font-family="{3}, sans-serif" text-rendering="geometricPrecision">)"
                  "\n<title>{4}</title>\n",
                  rounded(size.width()), rounded(size.height()), inPoints ? "pt" : "",
                  escapeMarkup(fontOf(Face::Body).family()), escapeMarkup(picture.title));
  SvgEngine engine(svg, idPrefix);
  EngineDevice device(engine);
  QPainter painter(&device);
  painter.scale(scale, scale);
  picture.page.paint(painter, kFullDetail);
  painter.end();
  return svg += "</svg>\n";
}

}  // namespace hloscope::views
