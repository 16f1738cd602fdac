# The shared library, and what `cmake --install` and CPack ship.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

option(PMUKIT_SHARED "Build the shared library too" ON)
set(PMUKIT_ZSH_FOLDER site-functions CACHE STRING "Where under share/zsh the completion goes")

# pmukit_install_library(TARGET DESCRIPTION [INCLUDE subfolder] [REQUIRES module]
#                        [LIBS flags])
# Installs a library with its pkg-config file, and adds it to the CMake package.
function(pmukit_install_library target description)
  cmake_parse_arguments(PARSE_ARGV 2 pc "" "INCLUDE;REQUIRES;LIBS" "")
  set(pc_includedir ${CMAKE_INSTALL_INCLUDEDIR})
  if(pc_INCLUDE)
    string(APPEND pc_includedir /${pc_INCLUDE})
  endif()
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${pc_includedir}>)
  install(TARGETS ${target} EXPORT pmukit)
  # Relative, so that an installed tree can be moved.
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
    ${CMAKE_INSTALL_FULL_INCLUDEDIR}/${pc_INCLUDE})
  string(REGEX REPLACE "/$" "" pc_includedir ${pc_includedir})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${PROJECT_BINARY_DIR}/${target}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${target}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

pmukit_install_library(pmukit "Hardware performance counters on any chip")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pmukit TYPE INCLUDE)

if(PMUKIT_SHARED)
  add_library(pmukit_shared SHARED $<TARGET_OBJECTS:pmukit_objects>)
  add_library(pmukit::shared ALIAS pmukit_shared)
  set_target_properties(pmukit_shared PROPERTIES OUTPUT_NAME pmukit EXPORT_NAME shared
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_include_directories(pmukit_shared INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(pmukit_shared PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  if(NOT APPLE)
    set(symbols ${PROJECT_SOURCE_DIR}/src/libpmukit.map)
    target_link_options(pmukit_shared PRIVATE
      LINKER:--version-script=${symbols} LINKER:--gc-sections)
    set_target_properties(pmukit_shared PROPERTIES LINK_DEPENDS ${symbols})
  endif()
  install(TARGETS pmukit_shared EXPORT pmukit)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pmukit)
install(EXPORT pmukit NAMESPACE pmukit:: FILE pmukit-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/pmukit-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/pmukit-config.cmake
  ${PROJECT_BINARY_DIR}/pmukit-config-version.cmake DESTINATION ${package_folder})

install(DIRECTORY ${PROJECT_SOURCE_DIR}/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

if(PMUKIT_COMMAND)
  install(TARGETS pmukit_cli)
  install(FILES ${PROJECT_SOURCE_DIR}/completion/pmukit.bash RENAME pmukit
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${PROJECT_SOURCE_DIR}/completion/pmukit.zsh RENAME _pmukit
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${PMUKIT_ZSH_FOLDER})
  # The command's pages are made from its own help, which a cross build cannot run.
  if(NOT CMAKE_CROSSCOMPILING)
    set(manual ${PROJECT_SOURCE_DIR}/scripts/manual.sh)
    add_custom_command(OUTPUT man1/pmukit.1 DEPENDS pmukit_cli ${manual}
      COMMAND ${manual} $<TARGET_FILE:pmukit_cli> man1)
    add_custom_target(pmukit_manual ALL DEPENDS man1/pmukit.1)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 TYPE MAN)
  endif()
endif()

if(top_level)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The pmukit developers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "hardware performance counters under Linux, in firmware or through a probe")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The pmukit command, with its libraries and headers.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdw1")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libpfm4, openocd")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
