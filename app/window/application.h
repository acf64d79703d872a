#pragma once

#include <memory>

#include "core/support/result.h"

class QApplication;

namespace hloscope {

enum class Display : uint8_t { Screen, Offscreen };

// Starts Qt, with hloscope's look. The error says that there is no display, and what works
// without one.
Result<std::unique_ptr<QApplication>> startApplication(Display display);

void applyLook();

}  // namespace hloscope
