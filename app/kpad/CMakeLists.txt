find_package(CLI11 REQUIRED)
set(KERNELPAD_PRECOMPILED kp_core_headers)
kernelpad_folder(
  PROGRAM kpad
  USES core/base core/model core/source core/hardware core/analysis core/storage
    core/report core/ipc core/language core/jobs core/engine/servers
  LIBRARIES CLI11::CLI11
  COLD)
