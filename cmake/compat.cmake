# The compatibility libraries. They are static and use libpmukit's internals, so they link the
# static libpmukit.

function(pmukit_compat name description)
  set(target pmukit-${name})
  pmukit_sources(sources src/compat/${name})
  if(PMUKIT_CHIP)
    add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
    set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:pmukit,COMPILE_DEFINITIONS>)
    if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
      target_compile_options(${target} PRIVATE -ffreestanding -ffunction-sections -fdata-sections)
    endif()
    pmukit_warnings(${target})
  else()
    add_library(${target} STATIC ${sources})
    pmukit_own_target(${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    pmukit_install_library(${target} "${description}" INCLUDE pmukit/compat/${name} REQUIRES pmukit
      LIBS "\${libdir}/libpmukit.a -pthread -ldl")
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/compat/${name}
      DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pmukit/compat)
  endif()
  add_library(pmukit::${name} ALIAS ${target})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/compat/${name}>)
  target_link_libraries(${target} PUBLIC pmukit)
endfunction()

pmukit_compat(mon "The MON CPU monitor's interface, over pmukit")
pmukit_compat(iop310 "The IOP310 bus monitor's interface, over pmukit")
if(NOT PMUKIT_CHIP)
  pmukit_compat(pmc "The counting calls of libpmc, over pmukit")
endif()
