kernelpad_folder(
  USES core/base core/model core/assembly core/engine/cuda core/engine/sim/ptx core/engine/runtime)
set(tracer ${PROJECT_BINARY_DIR}/resources/tracer/tracer.so)
set_source_files_properties(${tracer} PROPERTIES GENERATED ON QT_RESOURCE_ALIAS tracer.so)
qt_add_resources(kp_engine_tracing tracer_library PREFIX / FILES ${tracer})
add_dependencies(kp_engine_tracing kp_tracer)
