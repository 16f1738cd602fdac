# The program that the tests of profile sample, and a shared library with the same work.
if(NOT PMUKIT_LINUX)
  return()
endif()

add_executable(profile_workload workload.c)
add_library(profile_plugin MODULE workload.c)
target_compile_definitions(profile_plugin PRIVATE PLUGIN)
target_link_libraries(profile_workload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
foreach(name profile_workload profile_plugin)
  pmukit_own_target(${name})
  target_compile_options(${name} PRIVATE
    -O2 -g -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endforeach()
