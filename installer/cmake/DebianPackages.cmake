# The target `packages`, which makes a .deb of each component of Install.cmake.

set(CPACK_PACKAGE_CONTACT "The Kernelpad authors <maintainers@kernelpad.invalid>"
  CACHE STRING "The packages' Maintainer field")

string(TIMESTAMP release_time "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(debian/changelog.in changelog @ONLY)

file(READ ${PROJECT_SOURCE_DIR}/kernels/LICENSE lessons_licence)
string(REGEX MATCH "Permission is.*[^\n]" lessons_licence "${lessons_licence}")
string(REPLACE "\n\n" "\n.\n" lessons_licence "${lessons_licence}")
string(REPLACE "\n" "\n " lessons_licence "${lessons_licence}")
configure_file(debian/copyright.in copyright @ONLY)

set(notices ${CMAKE_CURRENT_BINARY_DIR})
install(CODE "
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND gzip -9nfk \"${notices}/changelog\")"
  ALL_COMPONENTS)
foreach(package kpad kernelpad)
  install(FILES ${notices}/changelog.gz ${notices}/copyright
    DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${package} COMPONENT ${package})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# Whatever the builder's umask is.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL kpad kernelpad)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SOURCE kernelpad)
# Otherwise it heads both descriptions, whose own first lines are their summaries.
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")

set(CPACK_DEBIAN_KPAD_PACKAGE_NAME kpad)
# The command that `kpad doctor` gives for getting NVRTC uses it.
set(CPACK_DEBIAN_KPAD_PACKAGE_RECOMMENDS "python3-pip, g++")
set(CPACK_DEBIAN_KPAD_PACKAGE_SUGGESTS "kernelpad, openssh-client, python3-numpy")
set(CPACK_DEBIAN_KPAD_DESCRIPTION [[
compile, run, check and time CUDA kernels in a terminal
kpad is Kernelpad's command line. It runs the kernels of a .cu file with no
host code, on a GPU or in a simulator that explains their bugs. It also runs
whole programs, sweeps parameters and monitors GPUs. It needs no display,
and comes with lessons.

Compiling needs NVIDIA's library NVRTC. "kpad doctor" says how to get it.]])

set(CPACK_DEBIAN_KERNELPAD_PACKAGE_NAME kernelpad)
# The window talks only to workers of its own version. The rest is loaded at run time, where
# dpkg-shlibdeps cannot see it.
string(JOIN ", " CPACK_DEBIAN_KERNELPAD_PACKAGE_DEPENDS "kpad (= ${PROJECT_VERSION})"
  qt6-qpa-plugins libqt6sql6-sqlite fonts-inter fonts-dejavu-core hicolor-icon-theme shared-mime-info)
set(CPACK_DEBIAN_KERNELPAD_PACKAGE_RECOMMENDS "qt6-wayland, clangd-19, clang-format-19")
set(CPACK_DEBIAN_KERNELPAD_DESCRIPTION [[
editor whose CUDA kernels compile as you type
Kernelpad is a desktop tool for CUDA programmers. Kernels compile as you type,
then run, checked and timed, with no host code. With no GPU they run in a
simulator that explains their bugs and shows each warp at work. It sweeps
parameters, keeps every try, comes with lessons, and monitors GPUs.]])

include(CPack)

# CPack's own target `package` would build the tests too.
add_custom_target(packages
  COMMAND ${CMAKE_CPACK_COMMAND}
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  DEPENDS kernelpad kpad
  USES_TERMINAL
  VERBATIM)
