hloscope_add_tests(window_tests
  SOURCES dump_tasks_test.cpp dump_timeline_test.cpp finish_test.cpp monkey_test.cpp stepping_test.cpp what_if_test.cpp
          driver.cpp opening_test.cpp picture_commands_test.cpp window_test.cpp
          graph_test.cpp lineage_tasks_test.cpp
          diff_tabs_test.cpp editor_test.cpp inspector_test.cpp panes.cpp runs_test.cpp source_test.cpp
          annotating_test.cpp browser.cpp publishing_test.cpp
  LIBRARIES hloscope_window Qt6::DBus scene_checks
  HEADERS ${HLOSCOPE_WIDGET_HEADERS})
add_dependencies(window_tests hloscope)

hloscope_add_tests(session_tests
  SOURCES driver.cpp lesson_test.cpp session_file_test.cpp
  LIBRARIES hloscope_window
  HEADERS ${HLOSCOPE_WIDGET_HEADERS})
add_dependencies(session_tests hloscope)
