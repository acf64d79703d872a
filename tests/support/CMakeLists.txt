add_library(hloscope_test_support STATIC suite.cpp dump_copies.cpp fixtures.cpp random_module.cpp
            generator/algebra_steps.cpp generator/array_steps.cpp generator/control_steps.cpp
            generator/elementwise_steps.cpp generator/wide_module.cpp generator/wide_writer.cpp
            generator/writer.cpp)
target_link_libraries(hloscope_test_support PUBLIC hloscope_core Qt6::Test)
target_compile_definitions(hloscope_test_support PRIVATE
                           HLOSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           HLOSCOPE_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
