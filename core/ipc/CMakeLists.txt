kernelpad_folder(
  USES core/base core/model core/hardware
  MOC
  COLD)
