kernelpad_folder(
  USES core/base core/ipc core/engine/cuda core/engine/sim core/engine/gpu core/engine/nvml
    core/engine/execute core/engine/debugger core/engine/compile core/engine/marking
    core/engine/programs core/engine/runtime core/engine/tracing
  COLD)
