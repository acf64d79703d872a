target_sources(hloscope_core PRIVATE elementwise.cpp interpreter.cpp movement.cpp npy.cpp npz.cpp
                                     program.cpp scalar_math.cpp sums.cpp)

find_package(LibArchive REQUIRED)
target_include_directories(hloscope_core SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
target_link_libraries(hloscope_core PRIVATE ${LibArchive_LIBRARIES})
