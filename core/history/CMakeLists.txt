kernelpad_library(kp_history
  SOURCES run_history.cpp
  PUBLIC kp_results kp_store
  PRIVATE Qt6::Sql)
