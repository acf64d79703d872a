add_subdirectory(commands)
add_subdirectory(window)

find_package(CLI11 REQUIRED)
add_executable(hloscope command_line.cpp main.cpp)
target_link_libraries(hloscope PRIVATE hloscope_commands hloscope_window CLI11::CLI11)
target_compile_definitions(hloscope PRIVATE HLOSCOPE_VERSION="${PROJECT_VERSION}")
