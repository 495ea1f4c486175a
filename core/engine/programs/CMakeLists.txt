file(GLOB runtime_files RELATIVE ${PROJECT_SOURCE_DIR}/resources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/resources/runtime/*)
kernelpad_folder(
  USES core/base core/model core/source core/assembly core/hardware core/engine/cuda
    core/engine/compile
  RESOURCES ${runtime_files} device/calls.cuh
  COLD)
