find_package(QScintilla REQUIRED)

# The window spends its time in Qt, and this builds in two thirds of the time.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(kp_ui_dependencies INTERFACE)
target_link_libraries(kp_ui_dependencies INTERFACE QScintilla::QScintilla Qt6::Svg Qt6::Widgets)
kernelpad_precompiled(kp_ui_headers kp_ui_dependencies
  <QApplication> <QBoxLayout> <QLabel> <QMainWindow> <QPainter> <QTableView> <Qsci/qsciscintilla.h>)

kernelpad_library(kp_ui
  PRECOMPILED kp_ui_headers
  SOURCES
    architectures/architectures_page.cpp
    assembly/assembly_pane.cpp
    assembly/listing_view.cpp
    buffers/buffer_chooser.cpp
    buffers/buffer_view.cpp
    buffers/buffers_pane.cpp
    buffers/cell_colours.cpp
    buffers/chart_views.cpp
    buffers/let_sliders.cpp
    buffers/picture_saving.cpp
    buffers/picture_view.cpp
    buffers/table_view.cpp
    devices/card_summary.cpp
    devices/devices_page.cpp
    doctor/doctor_page.cpp
    editor/assistant.cpp
    editor/code_editor.cpp
    editor/cost_margin.cpp
    editor/cuda_lexer.cpp
    editor/diagnostic_marks.cpp
    editor/find_bar.cpp
    editor/text_view.cpp
    history/changes_view.cpp
    history/history_keeper.cpp
    history/history_pane.cpp
    lessons/course_library.cpp
    lessons/lessons_page.cpp
    machines/machine_dialog.cpp
    machines/machine_roster.cpp
    machines/machine_settings.cpp
    machines/machines_page.cpp
    monitor/chart_text.cpp
    monitor/gpu_details.cpp
    monitor/lane.cpp
    monitor/monitor_feed.cpp
    monitor/monitor_page.cpp
    monitor/monitor_strip.cpp
    monitor/overview_table.cpp
    monitor/timeline.cpp
    occupancy/occupancy_calculator.cpp
    occupancy/occupancy_curve.cpp
    occupancy/occupancy_curves.cpp
    occupancy/occupancy_pane.cpp
    occupancy/targets_pane.cpp
    panes/counts_pane.cpp
    panes/launch_form.cpp
    panes/output_pane.cpp
    panes/problems_pane.cpp
    playground/ceilings_keeper.cpp
    playground/document.cpp
    playground/document_tabs.cpp
    playground/draft_keeper.cpp
    playground/editor_area.cpp
    playground/hand_offs.cpp
    playground/playground_page.cpp
    playground/run_bar.cpp
    playground/session.cpp
    present/presentation.cpp
    present/presenter_bar.cpp
    present/stage.cpp
    result/histogram.cpp
    result/kernels_table.cpp
    result/limit_view.cpp
    result/recorded_times.cpp
    result/result_pane.cpp
    result/variant_details.cpp
    result/variants_table.cpp
    result/verdict_look.cpp
    settings/preferences.cpp
    settings/settings_dialog.cpp
    settings/settings_writer.cpp
    sweep/sweep_devices_button.cpp
    sweep/sweep_pane.cpp
    sweep/sweep_picture.cpp
    theme/colour_scales.cpp
    theme/flat_style.cpp
    theme/icons.cpp
    theme/theme.cpp
    warps/access_painting.cpp
    warps/shared_painting.cpp
    warps/warp_picture.cpp
    warps/warp_tracer.cpp
    warps/warps_pane.cpp
    widgets/chart.cpp
    widgets/chart_scale.cpp
    widgets/controls.cpp
    widgets/output_chooser.cpp
    widgets/pictures.cpp
    widgets/placeholder.cpp
    widgets/plain_label.cpp
    widgets/table.cpp
    window/actions.cpp
    window/command_palette.cpp
    window/focus_ring.cpp
    window/main_window.cpp
    window/page_rail.cpp
    window/status_line.cpp
    window/tab_order.cpp
  PUBLIC kp_assembly kp_jobs kp_report kp_storage kp_ui_dependencies)
set_target_properties(kp_ui PROPERTIES AUTOMOC ON)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(kp_ui icons PREFIX /icons BASE ${PROJECT_SOURCE_DIR}/resources/icons FILES ${icons})
file(GLOB_RECURSE examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cu ${PROJECT_SOURCE_DIR}/kernels/*.json)
qt_add_resources(kp_ui examples PREFIX /kernels BASE ${PROJECT_SOURCE_DIR}/kernels FILES ${examples})

qt_add_resources(kp_ui recordings PREFIX /recordings BASE ${PROJECT_SOURCE_DIR}/resources/recordings
  FILES ${PROJECT_SOURCE_DIR}/resources/recordings/sample.csv)
