hloscope_add_tests(app_tests SOURCES program.cpp installed_test.cpp commands_test.cpp question_commands_test.cpp
                   dump_answers_test.cpp dump_commands_test.cpp session_commands_test.cpp)
add_dependencies(app_tests hloscope hloscope_man_page hloscope_doubles)

add_subdirectory(document)
add_subdirectory(window)
