target_sources(hloscope_core PRIVATE decision.cpp lineage.cpp lookup.cpp step.cpp timeline.cpp)
target_sources(hloscope_core PRIVATE fusion_diff.cpp layout_diff.cpp module_diff.cpp
                                     schedule_diff.cpp)
target_sources(hloscope_core PRIVATE explainer.cpp history.cpp matching.cpp)
target_sources(hloscope_core PRIVATE authority.cpp counterpart.cpp kernel_paths.cpp)
