kernelpad_folder(
  USES core/base core/model core/source core/report
  COLD)
