hloscope_add_tests(core_tests
                   SOURCES corpus_test.cpp editor_test.cpp files_test.cpp interpreter_test.cpp
                           modules.cpp npz_test.cpp parser_test.cpp printer_test.cpp values_test.cpp
                           verifier_test.cpp)
