add_library(hloscope_test_support STATIC suite.cpp fixtures.cpp random_module.cpp)
target_link_libraries(hloscope_test_support PUBLIC hloscope_core Qt6::Test)
target_compile_definitions(hloscope_test_support PRIVATE
                           HLOSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           HLOSCOPE_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
