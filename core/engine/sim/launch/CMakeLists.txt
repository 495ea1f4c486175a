find_package(Threads REQUIRED)
kernelpad_folder(
  USES core/base core/engine/device core/engine/sim/plan core/engine/sim/machine
  PRIVATE_LIBRARIES Threads::Threads)
