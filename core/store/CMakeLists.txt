kernelpad_library(kp_store
  PRECOMPILED kp_core_headers
  SOURCES ceilings_store.cpp data_folder.cpp draft.cpp
  PUBLIC kp_hardware kp_source)
