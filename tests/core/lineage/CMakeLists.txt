add_library(hloscope_lineage_score STATIC score.cpp scrambler.cpp)
target_link_libraries(hloscope_lineage_score PUBLIC hloscope_core hloscope_passes)

add_executable(hloscope-score-lineage score_main.cpp)
target_link_libraries(hloscope-score-lineage PRIVATE hloscope_lineage_score)

hloscope_add_tests(lineage_tests SOURCES following_test.cpp reasons_test.cpp
                   LIBRARIES hloscope_lineage_score)
