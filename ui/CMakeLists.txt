find_package(QScintilla REQUIRED)

# The window spends its time in Qt, and this builds in two thirds of the time.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(kp_ui_dependencies INTERFACE)
target_link_libraries(kp_ui_dependencies INTERFACE QScintilla::QScintilla Qt6::DBus Qt6::Svg Qt6::Widgets)
kernelpad_precompiled(kp_ui_headers kp_ui_dependencies
  <QApplication> <QBoxLayout> <QComboBox> <QLabel> <QMainWindow> <QMenu> <QMessageBox> <QPainter>
  <QProcess> <QTableView> <QTimer> <QToolButton> <Qsci/qsciscintilla.h>)
set(KERNELPAD_PRECOMPILED kp_ui_headers)

# A folder may use only those above it.
add_subdirectory(kit)
add_subdirectory(state)
add_subdirectory(views)
add_subdirectory(editor)
add_subdirectory(shell)

# The whole window. Nothing refers to a pane or a page, which registers itself, so the linker must be
# told to keep each.
add_library(kp_ui INTERFACE)
target_link_libraries(kp_ui INTERFACE kp_ui_shell)
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  panes/*/CMakeLists.txt pages/*/CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
  kernelpad_targets_of(target ui/${folder})
  target_link_libraries(kp_ui INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,${target}>)
endforeach()
