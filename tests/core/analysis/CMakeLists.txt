hloscope_add_tests(analysis_tests SOURCES cost_test.cpp kernel_shape_test.cpp memory_test.cpp)
