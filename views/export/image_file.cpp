#include "views/export/image_file.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <algorithm>
#include <cmath>

#include "core/support/files.h"
#include "views/common/wording.h"
#include "views/export/svg_writer.h"

namespace hloscope::views {
namespace {

constexpr double kPixelsPerPoint = 96.0 / 72;
// A scale that nobody chose stops sooner: these take 192 MB and 1 GB while they are painted.
constexpr double kUsualMostPixels = 48e6, kMostPixels = 256e6;
constexpr double kMostSide = 32'000;  // Qt's raster engine has 16-bit coordinates
constexpr double kReadableScale = 0.6;
constexpr double kMostPdfSide = 14'400;  // points; Acrobat shows no more of a page

double largestScale(const Picture& picture, double pixels) {
  const QSizeF size = picture.points() * kPixelsPerPoint;
  return std::min(std::sqrt(pixels / (size.width() * size.height())),
                  kMostSide / std::max(size.width(), size.height()));
}

Result<std::string> encode(const QImage& image) {
  QByteArray bytes;
  QBuffer buffer(&bytes);
  if (!image.save(&buffer, "PNG")) return fail("the picture cannot be encoded as PNG");
  return bytes.toStdString();
}

Result<std::string> encode(const Picture& picture, ImageFormat format,
                           std::optional<double> scale) {
  switch (format) {
    case ImageFormat::Svg: return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + toSvg(picture);
    case ImageFormat::Png: return encode(HLO_TRY(toImage(picture, scale)));
    case ImageFormat::Pdf: return toPdf({&picture, 1}, picture.title);
    case ImageFormat::Dot:
      if (picture.dot) return picture.dot();
      return fail("DOT holds only a graph; save this view as SVG, PNG or PDF");
    case ImageFormat::Html: break;
  }
  return fail("HTML holds only a walkthrough; save this view as SVG, PNG or PDF");
}

}  // namespace

Result<ImageFormat> imageFormatOf(const std::string& path) {
  const std::string name = QString::fromStdString(path).toLower().toStdString();
  for (size_t format = 0; format < kFormatNames.size(); ++format)
    if (name.ends_with(fmt::format(".{}", kFormatNames[format])))
      return static_cast<ImageFormat>(format);
  return fail("the name of a picture must end in .svg, .png, .pdf, .dot or .html");
}

double pngScale(const Picture& picture) {
  return std::min(picture.preset.pngScale, largestScale(picture, kUsualMostPixels));
}

QSize pixelsOf(const Picture& picture, double scale) {
  return (picture.points() * kPixelsPerPoint * scale)
      .boundedTo({1e9, 1e9})
      .toSize()
      .expandedTo({1, 1});
}

QString sizeWarning(const Picture& picture, std::optional<double> scale) {
  const QString remedy = "; an SVG keeps it whole, and a focus makes it smaller";
  if (!scale) {
    if (pngScale(picture) >= kReadableScale) return {};
    return QString("the picture is too large for a PNG, which shrinks it to %1%")
               .arg(pngScale(picture) * 100, 0, 'g', 2) +
           remedy;
  }
  const double largest = largestScale(picture, kMostPixels);
  if (*scale <= largest) return {};
  const QSize pixels = pixelsOf(picture, *scale);
  return QString("the picture is too large for a PNG: %1 × %2 pixels, and no scale above %3 fits")
             .arg(numberText(pixels.width()), numberText(pixels.height()))
             .arg(std::floor(largest * 1000) / 1000) +
         remedy;
}

QStringList warningsOf(const Picture& picture, ImageFormat format, std::optional<double> scale) {
  QStringList warnings = format == ImageFormat::Dot ? QStringList() : picture.warnings;
  if (format == ImageFormat::Png) warnings << sizeWarning(picture, scale);
  warnings.removeAll(QString());
  return warnings;
}

Result<QImage> toImage(const Picture& picture, std::optional<double> scale) {
  if (const QString warning = sizeWarning(picture, scale); scale && !warning.isEmpty())
    return fail("{}", warning.toStdString());
  const double chosen = scale.value_or(pngScale(picture));
  QImage image(pixelsOf(picture, chosen), QImage::Format_RGB32);
  if (image.isNull()) return fail("there is not enough memory for the picture");
  image.fill((picture.preset.dark ? darkTheme() : lightTheme()).paper);
  QPainter painter(&image);
  const double factor = chosen * kPixelsPerPoint * picture.unit();
  painter.scale(factor, factor);
  picture.page.paint(painter, factor);
  painter.end();
  // So that a word processor gives it the preset's size.
  const int dotsPerMetre = std::max(qRound(chosen * 96 / 0.0254), 1);
  image.setDotsPerMeterX(dotsPerMetre);
  image.setDotsPerMeterY(dotsPerMetre);
  return image;
}

Result<std::string> toPdf(std::span<const Picture> pages, const QString& title) {
  QByteArray bytes;
  QBuffer buffer(&bytes);
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter writer(&buffer);
  writer.setTitle(title);
  writer.setCreator("hloscope");
  writer.setResolution(72);
  QPainter painter;
  for (const Picture& picture : pages) {
    const QSizeF points = picture.points();
    const double shrink = std::min(1.0, kMostPdfSide / std::max(points.width(), points.height()));
    const QSize size(qCeil(points.width() * shrink - 0.01), qCeil(points.height() * shrink - 0.01));
    writer.setPageLayout(
        {QPageSize(size.expandedTo({3, 3}), {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}});
    if (!(painter.isActive() ? writer.newPage() : painter.begin(&writer)))
      return fail("the picture cannot be encoded as PDF");
    scaled(picture.page, picture.unit() * shrink).paint(painter, kFullDetail);
  }
  painter.end();
  return bytes.toStdString();
}

Status savePicture(const Picture& picture, const std::string& path, std::optional<double> scale) {
  return writeFile(path, HLO_TRY(encode(picture, HLO_TRY(imageFormatOf(path)), scale)));
}

Status savePng(const QImage& image, const std::string& path) {
  return writeFile(path, HLO_TRY(encode(image)));
}

}  // namespace hloscope::views
