add_executable(layout_worker layout_worker.cpp)
target_link_libraries(layout_worker PRIVATE hloscope_views)

add_library(scene_checks STATIC scene_checks.cpp)
target_link_libraries(scene_checks PUBLIC hloscope_views)

hloscope_add_tests(views_tests
  SOURCES samples.cpp annotation_test.cpp
          background_job_test.cpp diff_test.cpp export_test.cpp models_test.cpp
          grouping_test.cpp scene_test.cpp text_test.cpp
  LIBRARIES hloscope_views scene_checks
  HEADERS ${HLOSCOPE_WIDGET_HEADERS})
add_dependencies(views_tests layout_worker)
