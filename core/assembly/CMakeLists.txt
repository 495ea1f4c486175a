find_package(Iberty REQUIRED)
kernelpad_folder(
  USES core/base core/source
  PRIVATE_LIBRARIES Iberty::Iberty
  RESOURCES assembly/ptx.csv assembly/sass.csv)
