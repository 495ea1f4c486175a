# Defines CudaHeaders::CudaHeaders: cuda.h, nvrtc.h, nvml.h and CUPTI's headers, of CUDA 12 or 13.
# Nothing of NVIDIA's is linked. Each may come from the toolkit or from the wheels in .cuda.

find_program(CudaHeaders_NVCC nvcc)
set(_roots ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
if(CudaHeaders_NVCC)
  file(REAL_PATH ${CudaHeaders_NVCC} _nvcc)
  cmake_path(GET _nvcc PARENT_PATH _nvcc_folder)
  list(APPEND _roots ${_nvcc_folder}/..)
endif()
file(GLOB _wheels ${PROJECT_SOURCE_DIR}/.cuda/parts/nvidia/*)
list(APPEND _roots /usr/local/cuda /opt/cuda /usr ${_wheels})

set(_variables)
set(_folders)
# CUPTI's folder comes first, since a toolkit older than 12.6.2 has only some of its headers.
foreach(_header cupti_range_profiler cuda nvrtc nvml)
  find_path(CudaHeaders_${_header}_DIR ${_header}.h
    PATHS ${_roots} PATH_SUFFIXES include extras/CUPTI/include NO_DEFAULT_PATH)
  list(APPEND _variables CudaHeaders_${_header}_DIR)
  list(APPEND _folders ${CudaHeaders_${_header}_DIR})
endforeach()

if(CudaHeaders_cuda_DIR)
  file(STRINGS ${CudaHeaders_cuda_DIR}/cuda.h _line REGEX "^#define CUDA_VERSION ")
  string(REGEX REPLACE ".* ([0-9]+)[0-9][0-9][0-9].*" "\\1" CudaHeaders_VERSION "${_line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CudaHeaders
  REQUIRED_VARS ${_variables}
  VERSION_VAR CudaHeaders_VERSION
  REASON_FAILURE_MESSAGE "Run installer/bootstrap build, or set CUDAToolkit_ROOT.")

add_library(CudaHeaders::CudaHeaders INTERFACE IMPORTED)
target_include_directories(CudaHeaders::CudaHeaders INTERFACE ${_folders})
