#include "views/export/image_file.h"

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>
#include <algorithm>
#include <cmath>

#include "core/support/files.h"

namespace hloscope::views {
namespace {

constexpr double kMaxPixels = 48e6;  // 192 MB while it is painted
constexpr double kMaxSide = 32'000;  // Qt's raster engine has 16-bit coordinates
constexpr double kReadableScale = 0.6;

void paintOn(QPaintDevice& device, const Picture& picture, double scale) {
  QPainter painter(&device);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.scale(scale, scale);
  painter.fillRect(QRectF({0, 0}, picture.size), theme().paper);
  picture.paint(painter, scale);
}

Status saveSvg(const Picture& picture, const std::string& path) {
  QByteArray bytes;
  QBuffer buffer(&bytes);
  const QSize size(qCeil(picture.size.width()), qCeil(picture.size.height()));
  QSvgGenerator svg;
  svg.setOutputDevice(&buffer);
  svg.setResolution(96);
  svg.setSize(size);
  svg.setViewBox(QRect({0, 0}, size));
  svg.setTitle("hloscope");
  paintOn(svg, picture, 1);
  // For readers without our fonts. In text, quotes are escaped, so only attributes match.
  for (const auto& [face, generic] :
       {std::pair(Face::Body, "sans-serif"), {Face::Mono, "monospace"}}) {
    const QByteArray attribute = "font-family=\"" + fontOf(face).family().toUtf8();
    bytes.replace(QByteArray(attribute + '"'), QByteArray(attribute + ", " + generic + '"'));
  }
  return writeFile(path, {bytes.constData(), static_cast<size_t>(bytes.size())});
}

}  // namespace

Result<ImageFormat> imageFormatOf(const std::string& path) {
  const QString name = QString::fromStdString(path);
  if (name.endsWith(".svg", Qt::CaseInsensitive)) return ImageFormat::Svg;
  if (name.endsWith(".png", Qt::CaseInsensitive)) return ImageFormat::Png;
  return fail("the name of a picture must end in .svg or .png");
}

double pngScale(const QSizeF& size) {
  return std::min({2.0, std::sqrt(kMaxPixels / (size.width() * size.height())),
                   kMaxSide / std::max(size.width(), size.height())});
}

Status savePicture(const Picture& picture, const std::string& path) {
  if (HLO_TRY(imageFormatOf(path)) == ImageFormat::Svg) return saveSvg(picture, path);
  const double scale = pngScale(picture.size);
  QImage image((picture.size * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  if (image.isNull()) return fail("there is not enough memory for the picture");
  image.fill(theme().paper);
  paintOn(image, picture, scale);
  return savePng(image, path);
}

Status savePng(const QImage& image, const std::string& path) {
  QByteArray bytes;
  QBuffer buffer(&bytes);
  if (!image.save(&buffer, "PNG")) return fail("the picture cannot be encoded as PNG");
  return writeFile(path, {bytes.constData(), static_cast<size_t>(bytes.size())});
}

QString sizeWarning(const Picture& picture, const std::string& path) {
  const double scale = pngScale(picture.size);
  if (imageFormatOf(path).value_or(ImageFormat::Svg) != ImageFormat::Png || scale >= kReadableScale)
    return {};
  return QString("the picture is too large for a PNG and was shrunk to %1%; an SVG keeps it whole")
      .arg(scale * 100, 0, 'g', 2);
}

}  // namespace hloscope::views
