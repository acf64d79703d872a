#pragma once

#include <QIcon>

#include "views/common/theme.h"

namespace hloscope::views {

// One of resources/icons, in a colour of whatever theme is on when it is drawn, and sharp at any
// pixel density.
QIcon icon(const QString& name, QColor Theme::* color = &Theme::ink);

}  // namespace hloscope::views
