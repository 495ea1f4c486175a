kernelpad_folder(
  USES core/base core/model
  RESOURCES hardware/architectures.csv hardware/properties.csv)
