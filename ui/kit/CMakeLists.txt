file(GLOB icons CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/resources
  ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
kernelpad_folder(USES core/base MOC LIBRARIES kp_ui_dependencies RESOURCES ${icons})
