target_sources(hloscope_core PRIVATE files.cpp units.cpp)
