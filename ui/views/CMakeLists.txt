kernelpad_folder(
  USES core/base core/model core/source core/hardware core/storage core/report ui/kit
  MOC)
