find_package(LibArchive REQUIRED)
hloscope_add_tests(dump_tests
                   SOURCES archive_test.cpp opening_test.cpp profile_test.cpp reports_test.cpp
                           scratch_dump.cpp
                   LIBRARIES LibArchive::LibArchive)
