find_package(QScintilla REQUIRED)

# The window spends its time in Qt, and this builds in two thirds of the time.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(kp_ui_dependencies INTERFACE)
target_link_libraries(kp_ui_dependencies INTERFACE QScintilla::QScintilla Qt6::Svg Qt6::Widgets)
kernelpad_precompiled(kp_ui_headers kp_ui_dependencies
  <QApplication> <QBoxLayout> <QLabel> <QMainWindow> <QPainter> <QTableView> <Qsci/qsciscintilla.h>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
kernelpad_library(kp_ui
  PRECOMPILED kp_ui_headers
  SOURCES ${sources}
  PUBLIC kp_assembly kp_jobs kp_report kp_storage kp_ui_dependencies)
set_target_properties(kp_ui PROPERTIES AUTOMOC ON)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(kp_ui icons PREFIX /icons BASE ${PROJECT_SOURCE_DIR}/resources/icons FILES ${icons})
file(GLOB_RECURSE examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cu ${PROJECT_SOURCE_DIR}/kernels/*.json)
qt_add_resources(kp_ui examples PREFIX /kernels BASE ${PROJECT_SOURCE_DIR}/kernels FILES ${examples})

qt_add_resources(kp_ui recordings PREFIX /recordings BASE ${PROJECT_SOURCE_DIR}/resources/recordings
  FILES ${PROJECT_SOURCE_DIR}/resources/recordings/sample.csv)
