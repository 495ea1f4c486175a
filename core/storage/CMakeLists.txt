kernelpad_folder(
  USES core/base core/model core/source core/hardware core/analysis
  PRIVATE_LIBRARIES Qt6::Sql
  OWN_HEADERS
  COLD)
