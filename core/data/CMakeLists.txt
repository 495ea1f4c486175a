find_package(Stb REQUIRED)
kernelpad_folder(
  USES core/base core/model
  PRIVATE_LIBRARIES Stb::Stb)
