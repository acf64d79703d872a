# Compiler settings that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions stay on: they are cheap, and a wrong graph is worse than a stopped program.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

option(HLOSCOPE_WERROR "Treat compiler warnings as errors" OFF)
# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(HLOSCOPE_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_program(HLOSCOPE_CCACHE ccache)
if(HLOSCOPE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache stores objects built with a precompiled header only under these settings.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      CCACHE_DEPEND=1 ${HLOSCOPE_CCACHE})
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  # Otherwise libstdc++ 12 warns about its own insides wherever std::stable_sort is used.
  add_compile_options(-U__DEPRECATED)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=lld HLOSCOPE_HAS_LLD)
  if(HLOSCOPE_HAS_LLD)
    add_link_options(-fuse-ld=lld)
  endif()
endif()

set(HLOSCOPE_COMMON_HEADERS
    <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <span> <string>
    <string_view> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>
    <tl/expected.hpp>)
set(HLOSCOPE_WIDGET_HEADERS
    <chrono> <mutex> <set> <stop_token> <QAction> <QApplication> <QBoxLayout> <QComboBox> <QDialog>
    <QHeaderView> <QLabel> <QLineEdit> <QMainWindow> <QMenu> <QMouseEvent> <QPainter> <QPainterPath>
    <QPlainTextEdit> <QPushButton> <QScrollBar> <QSplitter> <QStackedWidget> <QTableView>
    <QTextBrowser> <QTimer> <QToolButton> <QTreeView>)

# Qt 6.4's moc cannot parse <concepts>, which it skips when it lacks the compiler's feature macros.
set(CMAKE_AUTOMOC_COMPILER_PREDEFINES OFF)
# Nor can it always parse <chrono>, so it is told that it has seen that already.
set(CMAKE_AUTOMOC_MOC_OPTIONS -D_GLIBCXX_CHRONO)
