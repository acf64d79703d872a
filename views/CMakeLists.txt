pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET libgvc)

add_library(hloscope_views STATIC
            common/background_job.cpp common/bridging.cpp common/comparison.cpp common/kinship.cpp
            common/icons.cpp common/notice.cpp common/search.cpp
            common/selection.cpp common/sheet.cpp common/sheet_view.cpp common/table.cpp
            common/theme.cpp common/trace.cpp common/wording.cpp common/worker_process.cpp
            decisions/decision_model.cpp decisions/decision_view.cpp
            export/image_file.cpp export/picture.cpp
            fusions/fusion_sheet.cpp
            graph/arrangement.cpp graph/canvas_camera.cpp graph/canvas_input.cpp
            graph/correspondence.cpp graph/flow.cpp graph/graph_bars.cpp graph/graph_canvas.cpp
            graph/graph_controls.cpp graph/graph_view.cpp graph/graphviz.cpp graph/grouping.cpp
            graph/labels.cpp graph/layering.cpp graph/layout_client.cpp graph/legend.cpp
            graph/minimap.cpp graph/narrowing.cpp graph/node_painter.cpp graph/placer.cpp
            graph/repeats.cpp graph/routing.cpp graph/scene.cpp graph/scene_builder.cpp
            graph/scene_painter.cpp graph/scopes.cpp graph/settling.cpp graph/shading.cpp
            graph/transition.cpp graph/unfolding.cpp
            inspector/history.cpp inspector/inspection.cpp inspector/inspector.cpp
            kernels/kernel_model.cpp kernels/kernel_report.cpp kernels/kernel_sheet.cpp
            kernels/kernel_view.cpp
            layouts/layout_sheet.cpp
            schedule/memory_chart.cpp schedule/order_sheet.cpp schedule/schedule_view.cpp
            text/listing.cpp text/syntax.cpp text/text_pane.cpp text/text_view.cpp
            timeline/branch_verdict.cpp timeline/choice_list.cpp
            timeline/timeline_model.cpp timeline/timeline_view.cpp
            warnings/warning_view.cpp)
set_target_properties(hloscope_views PROPERTIES AUTOMOC ON)
target_link_libraries(hloscope_views PUBLIC hloscope_core Qt6::Widgets
                                     PRIVATE Qt6::Svg PkgConfig::GRAPHVIZ)
# Qt would define `emit`, which is a name in our other headers and in LLVM's.
target_compile_definitions(hloscope_views PUBLIC QT_NO_KEYWORDS)
target_precompile_headers(hloscope_views PRIVATE ${HLOSCOPE_COMMON_HEADERS} ${HLOSCOPE_WIDGET_HEADERS})
