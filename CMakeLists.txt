cmake_minimum_required(VERSION 3.25)
project(Kernelpad VERSION 0.1.0 LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/installer/cmake)
include(BuildSettings)
include(CTest)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Svg Test)
find_package(tl-expected REQUIRED)
find_package(CudaHeaders REQUIRED)

add_subdirectory(core)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
