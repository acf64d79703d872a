#pragma once

#include <string>

#include "views/export/picture.h"

namespace hloscope::views {

// An <svg> element, in which text is text. Several on one page need different `idPrefix`es.
std::string toSvg(const Picture& picture, std::string_view idPrefix = "clip");

// Safe between tags and in a quoted attribute, in XML and in HTML.
std::string escapeMarkup(const QString& text);

}  // namespace hloscope::views
