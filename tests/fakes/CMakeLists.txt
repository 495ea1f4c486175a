# kernelpad_stand_in(FOLDER FILE_NAME SOURCE [definition...]) builds fakes/FOLDER/FILE_NAME.
function(kernelpad_stand_in folder file source)
  add_library(fake_${folder} MODULE ${source})
  target_compile_definitions(fake_${folder} PRIVATE ${ARGN})
  target_link_libraries(fake_${folder} PRIVATE CudaHeaders::CudaHeaders)
  set_target_properties(fake_${folder} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/${folder}
    OUTPUT_NAME ${file} PREFIX "" SUFFIX "")
  set_property(GLOBAL APPEND PROPERTY KERNELPAD_STAND_INS fake_${folder})
endfunction()

kernelpad_stand_in(driver libcuda.so.1 driver.cpp WITH_OPTIONAL_SYMBOLS)
kernelpad_stand_in(old_driver libcuda.so.1 driver.cpp)
kernelpad_stand_in(driver_stub libcuda.so.1 driver.cpp STUB)
kernelpad_stand_in(nvrtc_stub libnvrtc.so.13 nvrtc_stub.cpp)
kernelpad_stand_in(nvml libnvidia-ml.so.1 nvml.cpp WITH_NEW_SYMBOLS)
kernelpad_stand_in(old_nvml libnvidia-ml.so.1 nvml.cpp)
kernelpad_stand_in(cupti libcupti.so.13 cupti.cpp WITH_PROFILERS)
kernelpad_stand_in(old_cupti libcupti.so.13 cupti.cpp)
