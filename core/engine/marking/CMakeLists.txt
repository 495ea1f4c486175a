kernelpad_folder(
  USES core/base core/model core/source core/assembly core/engine/sim core/engine/execute
    core/engine/compile
  COLD)
