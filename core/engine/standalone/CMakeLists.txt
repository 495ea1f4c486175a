kernelpad_folder(
  USES core/base core/model core/source core/assembly core/data core/engine/device
    core/engine/execute
  RESOURCES device/call_status.cuh device/host_check.h device/standalone.cuh
    device/standalone_calls.cuh device/standalone_launches.cuh
    device/standalone_views.cuh device/tolerance.h device/view_descriptions.h
  COLD)
