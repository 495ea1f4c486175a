kernelpad_folder(
  USES core/base core/model core/source core/hardware core/analysis core/storage core/report
       core/ipc core/jobs ui/kit
  MOC)

file(GLOB_RECURSE examples CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/kernels/*.cu ${PROJECT_SOURCE_DIR}/kernels/*.json
  ${PROJECT_SOURCE_DIR}/kernels/*.svg)
qt_add_resources(kp_ui_state examples
  PREFIX /kernels BASE ${PROJECT_SOURCE_DIR}/kernels FILES ${examples})
