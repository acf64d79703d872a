#pragma once

#include <QImage>
#include <string>

#include "views/export/picture.h"

namespace hloscope::views {

enum class ImageFormat : uint8_t { Svg, Png };

// By the name's extension. The error lists those that are known.
Result<ImageFormat> imageFormatOf(const std::string& path);

// Twice the picture's size, or as much less as keeps the image within what memory and image
// viewers can take.
double pngScale(const QSizeF& size);

// Text in an SVG stays text.
Status savePicture(const Picture& picture, const std::string& path);
Status savePng(const QImage& image, const std::string& path);

// Empty unless the file is a PNG that had to be too small to read.
QString sizeWarning(const Picture& picture, const std::string& path);

}  // namespace hloscope::views
