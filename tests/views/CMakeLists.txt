add_executable(layout_worker layout_worker.cpp)
target_link_libraries(layout_worker PRIVATE hloscope_views)

hloscope_add_tests(views_tests
  SOURCES samples.cpp background_job_test.cpp diff_test.cpp export_test.cpp models_test.cpp
          scene_test.cpp text_test.cpp
  LIBRARIES hloscope_views
  HEADERS ${HLOSCOPE_WIDGET_HEADERS})
add_dependencies(views_tests layout_worker)
