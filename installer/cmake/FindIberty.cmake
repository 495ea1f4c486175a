# Defines Iberty::Iberty, GCC's own demangler, which unlike the runtime's can be stopped midway.

find_path(Iberty_INCLUDE_DIR libiberty/demangle.h)
find_library(Iberty_LIBRARY iberty)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Iberty REQUIRED_VARS Iberty_LIBRARY Iberty_INCLUDE_DIR)

add_library(Iberty::Iberty UNKNOWN IMPORTED GLOBAL)
set_target_properties(Iberty::Iberty PROPERTIES
  IMPORTED_LOCATION ${Iberty_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${Iberty_INCLUDE_DIR})
