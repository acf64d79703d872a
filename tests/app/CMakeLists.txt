hloscope_add_tests(app_tests SOURCES commands_test.cpp)
add_dependencies(app_tests hloscope)

add_subdirectory(window)
