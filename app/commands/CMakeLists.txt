add_library(hloscope_commands STATIC check.cpp compile.cpp doctor.cpp input.cpp json_reports.cpp opt.cpp print.cpp
            run.cpp runnable.cpp timings_report.cpp)
target_sources(hloscope_commands PRIVATE answers_json.cpp answers_text.cpp diff.cpp diff_report.cpp
                                         explain.cpp
                                         extract.cpp metrics.cpp order.cpp steps.cpp)
target_sources(hloscope_commands PRIVATE capture.cpp dump_listing.cpp kernels.cpp session_input.cpp)
target_link_libraries(hloscope_commands
                      PUBLIC hloscope_core hloscope_passes hloscope_gpu
                      PRIVATE hloscope_document nlohmann_json::nlohmann_json)
target_precompile_headers(hloscope_commands PRIVATE ${HLOSCOPE_COMMON_HEADERS})
