# What `cmake --install` and the packages hold, as the components kpad and kernelpad.

include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})

# install(TARGETS) would end the build's RPATH with an empty entry, which means the current folder,
# and the portable archive ships the programs as they were built.
foreach(program kpad kernelpad)
  install(PROGRAMS $<TARGET_FILE:${program}> TYPE BIN COMPONENT ${program})
  install(CODE "
    set(installed \"${CMAKE_INSTALL_BINDIR}/${program}\")
    cmake_path(ABSOLUTE_PATH installed BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
    file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${installed}\")
    if(CMAKE_INSTALL_DO_STRIP)
      execute_process(COMMAND_ERROR_IS_FATAL ANY
        COMMAND \"${CMAKE_STRIP}\" --remove-section=.comment \"\$ENV{DESTDIR}\${installed}\")
    endif()"
    COMPONENT ${program})
endforeach()

# These are written on installing, so that building needs no Python.
set(usage ${CMAKE_CURRENT_BINARY_DIR}/usage)
install(CODE "
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND python3 -B
    \"${CMAKE_CURRENT_SOURCE_DIR}/usage/write_usage.py\" \"$<TARGET_FILE:kpad>\" \"${usage}\")"
  ALL_COMPONENTS)

install(FILES ${usage}/kpad.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT kpad)
install(FILES ${usage}/kpad DESTINATION ${data}/bash-completion/completions COMPONENT kpad)
install(FILES ${usage}/_kpad DESTINATION ${data}/zsh/vendor-completions COMPONENT kpad)
install(FILES ${usage}/kpad.fish DESTINATION ${data}/fish/vendor_completions.d COMPONENT kpad)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels DESTINATION ${data}/kernelpad COMPONENT kpad)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${data}/doc/kpad COMPONENT kpad)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${data}/doc/kpad COMPONENT kpad)

# AppStream wants a reversed domain name, and the project has none.
set(app_id local.kernelpad.kernelpad)
string(TIMESTAMP release_day %Y-%m-%d UTC)
configure_file(desktop/metainfo.xml.in ${app_id}.metainfo.xml @ONLY)

install(FILES ${usage}/kernelpad.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT kernelpad)
install(FILES desktop/kernelpad.desktop DESTINATION ${data}/applications COMPONENT kernelpad)
install(FILES desktop/kernelpad.xml DESTINATION ${data}/mime/packages COMPONENT kernelpad)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${app_id}.metainfo.xml
  DESTINATION ${data}/metainfo COMPONENT kernelpad)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/kernelpad.svg
  DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT kernelpad)
