# One libFuzzer program for each tests/fuzz/fuzz_*.c. Needs Clang.

file(GLOB fuzz_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/fuzz/fuzz_*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  pmukit_own_target(${name})
  target_compile_options(${name} PRIVATE -Wno-missing-prototypes)
  target_link_libraries(${name} PRIVATE pmukit_command -fsanitize=fuzzer)
endforeach()

file(GLOB decoders ${PROJECT_SOURCE_DIR}/src/targets/qemu/plugin/decode_*.c)
target_sources(fuzz_instructions PRIVATE ${decoders})
