find_package(LibArchive REQUIRED)

add_library(hloscope_document STATIC
            claims.cpp contents.cpp document.cpp fields.cpp lesson.cpp measures.cpp names.cpp
            parts.cpp saved_branch.cpp saved_view.cpp session_file.cpp what_if_steps.cpp)
target_link_libraries(hloscope_document PUBLIC hloscope_views hloscope_passes
                                        PRIVATE LibArchive::LibArchive nlohmann_json::nlohmann_json)
target_precompile_headers(hloscope_document PRIVATE ${HLOSCOPE_COMMON_HEADERS} <QString>)
