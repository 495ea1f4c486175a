cmake_minimum_required(VERSION 3.25)
file(STRINGS core/base/version.h version REGEX "kVersion")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Kernelpad VERSION ${version} LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/installer/cmake)
include(BuildSettings)
include(CTest)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Svg Test)
find_package(tl-expected REQUIRED)
find_package(CudaHeaders 12 REQUIRED)

add_subdirectory(core)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
