find_library(UNICORN_LIBRARY unicorn REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)

add_executable(unicorn_board board.c espressif.c image.c powerpc.c xscale.c)
pmukit_own_target(unicorn_board)
target_link_libraries(unicorn_board PRIVATE pmukit_models ${UNICORN_LIBRARY} ${ELF_LIBRARY})
set_target_properties(unicorn_board PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
