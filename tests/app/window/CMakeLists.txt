hloscope_add_tests(window_tests
  SOURCES driver.cpp opening_test.cpp picture_commands_test.cpp window_test.cpp
  LIBRARIES hloscope_window
  HEADERS ${HLOSCOPE_WIDGET_HEADERS})
add_dependencies(window_tests hloscope)
