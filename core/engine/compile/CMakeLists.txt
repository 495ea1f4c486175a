kernelpad_folder(
  USES core/base core/model core/source core/assembly core/data core/hardware core/engine/cuda
    core/engine/device core/engine/sim core/engine/sim/ptx
    core/engine/execute core/engine/standalone
  RESOURCES device/accessors.cuh device/binding.cuh device/harness.cuh device/judging.h
    device/layout.h
    device/prelude.cuh device/support.cu device/timing.cuh device/torch.cuh device/values.cuh)
