#pragma once

#include <QImage>
#include <string>

#include "views/export/picture.h"

namespace hloscope::views {

enum class ImageFormat : uint8_t { Svg, Png, Pdf, Dot, Html };
inline constexpr std::array<std::string_view, 5> kFormatNames{"svg", "png", "pdf", "dot", "html"};

// By the name's extension. The error lists those that are known.
Result<ImageFormat> imageFormatOf(const std::string& path);

// In pixels for each 96th of an inch: the preset's, or as much less as keeps the image within what
// memory and image viewers can take.
double pngScale(const Picture& picture);
// Empty unless the picture is too large for a PNG of that scale, or without one to be read at all.
QString sizeWarning(const Picture& picture, std::optional<double> scale = std::nullopt);
// Where a file of that format falls short, each as a clause.
QStringList warningsOf(const Picture& picture, ImageFormat format, std::optional<double> scale);
QSize pixelsOf(const Picture& picture, double scale);
// A scale that was asked for and cannot be had is an error.
Result<QImage> toImage(const Picture& picture, std::optional<double> scale = std::nullopt);

// A page for each, with its fonts.
Result<std::string> toPdf(std::span<const Picture> pages, const QString& title);

// Whatever goes wrong, a file that was there stays whole.
Status savePicture(const Picture& picture, const std::string& path,
                   std::optional<double> scale = std::nullopt);
Status savePng(const QImage& image, const std::string& path);

}  // namespace hloscope::views
