add_library(hloscope_window STATIC
            application.cpp branch_panel.cpp branch_run.cpp docks.cpp examples.cpp
            export_command.cpp file_dialogs.cpp file_watcher.cpp help.cpp kernel_runner.cpp look.cpp
            main_window.cpp main_window_files.cpp menus.cpp module_panel.cpp opened_input.cpp
            override_names.cpp pipeline_dialog.cpp profile_importer.cpp recipe.cpp
            run_actions.cpp run_controller.cpp run_settings.cpp search_box.cpp
            session.cpp session_branches.cpp session_inputs.cpp
            settings.cpp start_page.cpp status_line.cpp system_theme.cpp timeline_panel.cpp
            trail.cpp view_menus.cpp what_if_menu.cpp window_command.cpp workspace.cpp
            workspace_actions.cpp workspace_links.cpp)
target_sources(hloscope_window PRIVATE
               document_autosave.cpp document_capture.cpp document_controller.cpp document_menus.cpp
               document_opening.cpp document_recovery.cpp document_replay.cpp document_session.cpp
               document_view.cpp lesson_catalogue.cpp lesson_controller.cpp presentation.cpp)
target_sources(hloscope_window PRIVATE
               annotation_controller.cpp annotation_menus.cpp export_controller.cpp
               export_dialog.cpp export_subject.cpp)
set_target_properties(hloscope_window PROPERTIES AUTOMOC ON)
target_link_libraries(hloscope_window PUBLIC hloscope_document hloscope_views hloscope_passes hloscope_commands
                                      PRIVATE Qt6::DBus)
set_source_files_properties(help.cpp PROPERTIES
                            COMPILE_DEFINITIONS HLOSCOPE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(hloscope_window PRIVATE ${HLOSCOPE_COMMON_HEADERS} ${HLOSCOPE_WIDGET_HEADERS})

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB bundled CONFIGURE_DEPENDS ${resources}/examples/*.hlo ${resources}/icons/*.svg
     ${resources}/lessons/*.hloscope)
qt_add_resources(hloscope_window bundled PREFIX / BASE ${resources} FILES ${bundled})
