# Adds an executable of QtTest suites, and one CTest test for each NAME_test.cpp among its sources.
# Such a file ends with HLOSCOPE_SUITE(ItsClass) and #include "NAME_test.moc".
function(hloscope_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;HEADERS")
  add_executable(${target} ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES AUTOMOC ON)
  target_link_libraries(${target} PRIVATE hloscope_test_support ${arg_LIBRARIES})
  # Tests spend their time in the libraries, so compiling them quickly is the better trade.
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} PRIVATE ${HLOSCOPE_COMMON_HEADERS} <QTest> ${arg_HEADERS})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source STEM suite)
    if(suite MATCHES "_test$")
      add_test(NAME ${target}.${suite} COMMAND ${target} ${suite})
      set_tests_properties(${target}.${suite} PROPERTIES
                           ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 600)
    endif()
  endforeach()
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(core/analysis)
add_subdirectory(passes)
add_subdirectory(gpu)
add_subdirectory(views)
add_subdirectory(app)
