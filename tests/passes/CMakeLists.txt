hloscope_add_tests(passes_tests
  SOURCES checks.cpp expectations.cpp cases_test.cpp pipeline_test.cpp programs_test.cpp
  LIBRARIES hloscope_passes)
