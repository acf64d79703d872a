add_library(hloscope_window STATIC
            application.cpp export_command.cpp help.cpp kernel_runner.cpp main_window.cpp menus.cpp
            module_chooser.cpp run_controller.cpp search_box.cpp session.cpp window_command.cpp
            workspace.cpp)
set_target_properties(hloscope_window PROPERTIES AUTOMOC ON)
target_link_libraries(hloscope_window PUBLIC hloscope_views hloscope_passes hloscope_commands)
set_source_files_properties(help.cpp PROPERTIES
                            COMPILE_DEFINITIONS HLOSCOPE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(hloscope_window PRIVATE ${HLOSCOPE_COMMON_HEADERS} ${HLOSCOPE_WIDGET_HEADERS})

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB bundled CONFIGURE_DEPENDS ${resources}/examples/*.hlo ${resources}/icons/*.svg)
qt_add_resources(hloscope_window bundled PREFIX / BASE ${resources} FILES ${bundled})
