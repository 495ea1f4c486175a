kernelpad_library(kp_assembly
  PRECOMPILED kp_core_headers
  SOURCES difference.cpp listing.cpp opcodes.cpp ptx_outline.cpp symbols.cpp
  PUBLIC kp_source)

set(tables ${PROJECT_SOURCE_DIR}/resources/assembly)
qt_add_resources(kp_assembly opcode_tables PREFIX /assembly BASE ${tables}
  FILES ${tables}/ptx.csv ${tables}/sass.csv)
