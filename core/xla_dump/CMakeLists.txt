target_sources(hloscope_core PRIVATE archive.cpp buffers.cpp compilation.cpp dump.cpp file_names.cpp
                                     fusion_log.cpp kernels.cpp profile.cpp snapshot_order.cpp
                                     snapshots.cpp step_source.cpp storage.cpp traces.cpp)
target_sources(hloscope_core PRIVATE lineage.cpp lineage_evidence.cpp lineage_flow.cpp lineage_links.cpp lineage_match.cpp
                                     lineage_names.cpp)
target_sources(hloscope_core PRIVATE compare.cpp compare_kernels.cpp)
target_sources(hloscope_core PRIVATE explainer.cpp explainer_causes.cpp explainer_fusion.cpp
                                     explainer_records.cpp)
