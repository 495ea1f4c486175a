kernelpad_folder(
  USES core/base core/model core/source core/assembly core/data core/engine/execute
  RESOURCES device/host_check.h device/standalone.cuh device/tolerance.h)
