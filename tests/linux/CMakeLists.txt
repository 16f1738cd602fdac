# Programs for the tests of Linux's perf events.
if(NOT PMUKIT_LINUX)
  return()
endif()

function(linux_program name library)
  add_executable(${name} ${ARGN})
  pmukit_own_target(${name})
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

linux_program(linux_scenes pmukit scenes.c)
linux_program(linux_workload Threads::Threads workload.c)
linux_program(linux_fake_scenes pmukit scenes.c fake_kernel.c)
linux_program(linux_fake_pmukit pmukit_command ${PROJECT_SOURCE_DIR}/cli/main.c fake_kernel.c)

# A sanitizer's own page faults would spoil the counts.
target_compile_options(linux_workload PRIVATE -fno-sanitize=all)
target_link_options(linux_workload PRIVATE -fno-sanitize=all)
target_compile_options(linux_scenes PRIVATE -fno-sanitize=all)
