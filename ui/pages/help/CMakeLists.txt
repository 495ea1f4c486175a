kernelpad_folder(USES core/base ui/kit ui/views)

set(root ${PROJECT_SOURCE_DIR})
file(GLOB pages CONFIGURE_DEPENDS ${root}/docs/*.md ${root}/docs/images/*)
qt_add_resources(kp_ui_pages_help manual PREFIX /manual BASE ${root}
  FILES ${pages} ${root}/README.md ${root}/LICENSE ${root}/kernels/LICENSE)
