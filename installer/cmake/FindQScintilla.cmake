# Defines QScintilla::QScintilla, for Qt 6. The library ships no CMake package.

get_target_property(_qt_includes Qt6::Core INTERFACE_INCLUDE_DIRECTORIES)
find_path(QScintilla_INCLUDE_DIR Qsci/qsciscintilla.h HINTS ${_qt_includes})
find_library(QScintilla_LIBRARY qscintilla2_qt6)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(QScintilla
  REQUIRED_VARS QScintilla_LIBRARY QScintilla_INCLUDE_DIR)

add_library(QScintilla::QScintilla UNKNOWN IMPORTED)
set_target_properties(QScintilla::QScintilla PROPERTIES
  IMPORTED_LOCATION ${QScintilla_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${QScintilla_INCLUDE_DIR}
  INTERFACE_LINK_LIBRARIES Qt6::Widgets)
