target_sources(hloscope_core PRIVATE decision.cpp step.cpp timeline.cpp)
