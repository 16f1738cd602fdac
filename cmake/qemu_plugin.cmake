# The plugin behind `profile --target qemu`, and where the command looks for it.

include(GNUInstallDirs)

if(PMUKIT_LINUX)
  pmukit_sources(plugin_sources src/targets/qemu/plugin)
  add_library(pmukit_qemu MODULE ${plugin_sources})
  pmukit_own_target(pmukit_qemu)
  target_link_libraries(pmukit_qemu PRIVATE Threads::Threads)
  set_target_properties(pmukit_qemu PROPERTIES PREFIX "" OUTPUT_NAME pmukit-qemu
    POSITION_INDEPENDENT_CODE ON)
  # QEMU has no sanitizer's runtime for it to call.
  target_compile_options(pmukit_qemu PRIVATE -fno-sanitize=all)
  target_link_options(pmukit_qemu PRIVATE -fno-sanitize=all)
  if(NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-static")
    add_dependencies(pmukit_cli pmukit_qemu)
  endif()
  install(TARGETS pmukit_qemu LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/pmukit)
endif()

# Relative, so that an installed tree can be moved.
file(RELATIVE_PATH plugin_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/pmukit)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/targets/qemu/launch.c PROPERTY COMPILE_DEFINITIONS
  PMK_PLUGIN_FOLDER="${plugin_folder}" PMK_PLUGIN_NAME="pmukit-qemu.so")
