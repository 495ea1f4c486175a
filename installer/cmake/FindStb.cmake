# Defines Stb::Stb, whose stb_image decodes PNG and JPEG for kpad, which links no GUI library.

find_path(Stb_INCLUDE_DIR stb/stb_image.h)
find_library(Stb_LIBRARY stb)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Stb REQUIRED_VARS Stb_LIBRARY Stb_INCLUDE_DIR)

add_library(Stb::Stb UNKNOWN IMPORTED GLOBAL)
set_target_properties(Stb::Stb PROPERTIES
  IMPORTED_LOCATION ${Stb_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${Stb_INCLUDE_DIR})
