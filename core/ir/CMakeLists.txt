target_sources(hloscope_core PRIVATE editor.cpp element_type.cpp instruction.cpp literal.cpp module.cpp
                                     ops.cpp shape.cpp)
