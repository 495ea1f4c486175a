kernelpad_folder(
  USES core/base core/source
  RESOURCES assembly/ptx.csv assembly/sass.csv)
