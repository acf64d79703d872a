cmake_minimum_required(VERSION 3.25)
project(hloscope VERSION 0.1.0 LANGUAGES C CXX)

include(packaging/cmake/Toolchain.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(nlohmann_json REQUIRED)

option(HLOSCOPE_FUZZ "Build only the fuzzer of the readers, with Clang's sanitizers" OFF)
if(HLOSCOPE_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                      -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  add_subdirectory(core)
  add_subdirectory(tests/fuzz)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets DBus Svg Concurrent Test)

# passes, gpu and views each link core and not one another; app joins them.
add_subdirectory(core)
add_subdirectory(passes)
add_subdirectory(gpu)
add_subdirectory(views)
add_subdirectory(app)
add_subdirectory(packaging)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
