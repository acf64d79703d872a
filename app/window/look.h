#pragma once

#include <QString>
#include <cstdint>
#include <optional>

// The application's style, in the colours of a theme. All windows share it.

namespace hloscope {

enum class ThemeChoice : uint8_t { System, Light, Dark };

QString nameOf(ThemeChoice choice);  // as --theme takes it
std::optional<ThemeChoice> themeNamed(const QString& name);

void chooseTheme(ThemeChoice choice);
ThemeChoice chosenTheme();
void setSystemDark(bool dark);  // what ThemeChoice::System follows

// Under a style sheet, a widget is styled again whenever it or an ancestor gets a new parent, which
// took a quarter of the start. While this lives there is none; all are styled once when it ends.
class StylingPause {
 public:
  StylingPause();
  StylingPause(const StylingPause&) = delete;
  StylingPause& operator=(const StylingPause&) = delete;
  ~StylingPause();
};

}  // namespace hloscope
