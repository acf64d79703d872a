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

}  // namespace hloscope
