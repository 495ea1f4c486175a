kernelpad_library(kp_window_driver SOURCES window_driver.cpp PUBLIC kp_test_support kp_ui)

kernelpad_tests(ui_tests
  SOURCES
    buffers_pane_test.cpp
    disk_test.cpp
    editing_commands_test.cpp
    editor_test.cpp
    experiment_panes_test.cpp
    files_test.cpp
    hardware_pages_test.cpp
    machines_test.cpp
    panes_test.cpp
    teaching_test.cpp
    ui_main.cpp
    window_test.cpp
  LIBRARIES kp_window_driver)
