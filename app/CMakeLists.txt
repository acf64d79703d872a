add_subdirectory(document)
add_subdirectory(commands)
add_subdirectory(window)

find_package(CLI11 REQUIRED)
add_executable(hloscope command_line.cpp main.cpp self_description.cpp)
# A sanitizer brings an allocator of its own.
find_library(HLOSCOPE_MIMALLOC mimalloc)
if(HLOSCOPE_MIMALLOC AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  target_sources(hloscope PRIVATE allocator.cpp)
  target_link_libraries(hloscope PRIVATE -Wl,--push-state,--no-as-needed ${HLOSCOPE_MIMALLOC}
                                         -Wl,--pop-state)
endif()
target_link_libraries(hloscope PRIVATE hloscope_commands hloscope_window CLI11::CLI11)
target_compile_definitions(hloscope PRIVATE HLOSCOPE_VERSION="${PROJECT_VERSION}")
