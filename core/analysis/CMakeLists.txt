target_sources(hloscope_core PRIVATE buffer_assignment.cpp cost.cpp device.cpp kernel_shape.cpp
                                     memory.cpp)
