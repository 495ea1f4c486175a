kernelpad_folder(
  USES core/base core/model
  LIBRARIES CudaHeaders::CudaHeaders
  PRIVATE_LIBRARIES ${CMAKE_DL_LIBS}
  COLD)
