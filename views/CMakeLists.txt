pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET libgvc)

add_library(hloscope_views STATIC
            annotations/annotation.cpp annotations/annotation_editor.cpp
            annotations/annotation_model.cpp annotations/annotation_overlay.cpp
            annotations/annotation_painter.cpp annotations/callout_button.cpp
            annotations/callouts.cpp annotations/free_space.cpp annotations/pinning.cpp
            annotations/placement.cpp common/wrapping.cpp
            common/background_job.cpp common/bridging.cpp common/comparison.cpp common/kinship.cpp
            common/folding_corner.cpp common/icons.cpp common/kernel_pairing.cpp
            common/notice.cpp common/pane.cpp common/paragraph.cpp
            common/search.cpp common/sheet_pane.cpp
            common/selection.cpp common/sheet.cpp common/sheet_view.cpp common/table.cpp
            common/theme.cpp common/trace.cpp common/wording.cpp common/worker_process.cpp
            decisions/decision_model.cpp decisions/decision_view.cpp
            export/dot_writer.cpp export/graph_picture.cpp export/image_file.cpp export/key.cpp
            export/part.cpp export/picture.cpp export/sheet_picture.cpp export/svg_writer.cpp
            export/walkthrough.cpp export/walkthrough_html.cpp export/walkthrough_pdf.cpp
            fusions/fusion_sheet.cpp
            graph/arrangement.cpp graph/canvas_camera.cpp graph/canvas_input.cpp
            graph/correspondence.cpp graph/flow.cpp graph/graph_bars.cpp graph/graph_canvas.cpp
            graph/graph_controls.cpp graph/graph_view.cpp graph/graphviz.cpp graph/grouping.cpp
            graph/labels.cpp graph/layering.cpp graph/layout_client.cpp graph/legend.cpp
            graph/minimap.cpp graph/narrowing.cpp graph/node_painter.cpp graph/pan_buffer.cpp
            graph/placer.cpp
            graph/repeats.cpp graph/routing.cpp graph/scene.cpp graph/scene_builder.cpp
            graph/scene_painter.cpp graph/scopes.cpp graph/settling.cpp graph/shading.cpp
            graph/transition.cpp graph/unfolding.cpp
            inspector/history.cpp inspector/inspection.cpp inspector/inspector.cpp
            inspector/page.cpp inspector/relations.cpp
            kernels/code_view.cpp kernels/kernel_code.cpp kernels/kernel_model.cpp
            kernels/kernel_report.cpp kernels/kernel_sheet.cpp kernels/kernel_view.cpp
            kernels/roofline_sheet.cpp kernels/step_times_sheet.cpp kernels/worker_call.cpp
            layouts/layout_sheet.cpp layouts/memory_order.cpp
            schedule/lifetime_sheet.cpp schedule/memory_chart.cpp schedule/order_sheet.cpp
            schedule/schedule_view.cpp schedule/sharing_sheet.cpp
            source/source_file.cpp source/source_index.cpp source/source_view.cpp
            text/code_pane.cpp text/draft_file.cpp text/dump_file_view.cpp text/edit_pane.cpp
            text/line_style.cpp text/listing.cpp text/listing_sheet.cpp text/syntax.cpp
            text/text_diff.cpp text/text_editor.cpp text/text_pane.cpp text/text_view.cpp
            text/word_diff.cpp
            timeline/branch_verdict.cpp timeline/choice_list.cpp
            timeline/timeline_model.cpp timeline/timeline_view.cpp
            warnings/warning_view.cpp)
target_sources(hloscope_views PRIVATE xla/buffer_chart.cpp xla/row_sheet.cpp xla/xla_report.cpp
                                      xla/xla_sheets.cpp xla/xla_view.cpp)
target_sources(hloscope_views PRIVATE lesson/choice_button.cpp lesson/lesson_pane.cpp
                                      lesson/prose.cpp)
set_target_properties(hloscope_views PROPERTIES AUTOMOC ON)
target_link_libraries(hloscope_views PUBLIC hloscope_core Qt6::Widgets
                                     PRIVATE Qt6::Svg PkgConfig::GRAPHVIZ nlohmann_json::nlohmann_json)
# Qt would define `emit`, which is a name in our other headers and in LLVM's.
target_compile_definitions(hloscope_views PUBLIC QT_NO_KEYWORDS)
target_precompile_headers(hloscope_views PRIVATE ${HLOSCOPE_COMMON_HEADERS} ${HLOSCOPE_WIDGET_HEADERS})
target_sources(hloscope_views PRIVATE compare/compare_sheets.cpp compare/compare_view.cpp)
