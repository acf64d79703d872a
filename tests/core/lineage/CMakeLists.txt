add_library(hloscope_lineage_score STATIC score.cpp scrambler.cpp)
target_link_libraries(hloscope_lineage_score PUBLIC hloscope_core hloscope_passes)

add_executable(hloscope-score-lineage score_main.cpp)
target_link_libraries(hloscope-score-lineage PRIVATE hloscope_lineage_score)
