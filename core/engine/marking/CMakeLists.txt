kernelpad_folder(
  USES core/base core/model core/source core/assembly core/hardware core/engine/cuda
    core/engine/device core/engine/sim core/engine/execute core/engine/compile)
