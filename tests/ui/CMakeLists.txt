add_library(kp_window_test_dependencies INTERFACE)
target_link_libraries(kp_window_test_dependencies INTERFACE kp_ui_dependencies Qt6::Test)
kernelpad_precompiled(kp_window_test_headers kp_window_test_dependencies
  <QTest> <QProcess> <QApplication> <QMainWindow> <QMenuBar> <QMessageBox> <QTableView> <Qsci/qsciscintilla.h>)
kernelpad_library(kp_window_driver
  PRECOMPILED kp_window_test_headers
  SOURCES window_driver.cpp
  PUBLIC kp_test_support kp_ui)

kernelpad_tests(ui_tests
  SOURCES
    ../app/kpad_process.cpp
    buffers_pane_test.cpp
    calls_window_test.cpp
    causes_panes_test.cpp
    chart_test.cpp
    coding_test.cpp
    course_test.cpp
    debugging_test.cpp
    disk_test.cpp
    document_test.cpp
    earlier_settings_test.cpp
    editing_commands_test.cpp
    editor_test.cpp
    experiment_panes_test.cpp
    files_test.cpp
    hardware_pages_test.cpp
    help_test.cpp
    layouts_test.cpp
    learning_test.cpp
    machines_test.cpp
    marking_window_test.cpp
    monitoring_test.cpp
    panes_test.cpp
    program_panes_test.cpp
    same_result_test.cpp
    teaching_test.cpp
    transcript_test.cpp
    trust_test.cpp
    ui_main.cpp
    whole_window_test.cpp
    window_test.cpp
    writing_test.cpp
  LIBRARIES kp_window_driver)
target_precompile_headers(ui_tests REUSE_FROM kp_window_test_headers)
