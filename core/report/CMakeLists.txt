kernelpad_library(kp_report
  PRECOMPILED kp_core_headers
  SOURCES
    architecture_text.cpp
    card.cpp
    csv_export.cpp
    course.cpp
    doctor.cpp
    hardware_json.cpp
    html_export.cpp
    json.cpp
    launch_occupancy.cpp
    limit.cpp
    phrases.cpp
    reading_text.cpp
    run_phrases.cpp
    stored_run.cpp
    sweep_text.cpp
    warp_text.cpp
  PUBLIC kp_hardware kp_readings kp_results kp_source kp_store kp_sweep)

set(pages ${PROJECT_SOURCE_DIR}/resources/report)
qt_add_resources(kp_report report_page PREFIX /report BASE ${pages} FILES ${pages}/page.html)
