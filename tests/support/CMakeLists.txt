# The Cortex-M that running_chip.py loads.
find_library(UNICORN_LIBRARY unicorn REQUIRED)

add_library(simulated_cortex_m MODULE
  cortex_m/chip.c cortex_m/core.c cortex_m/exceptions.c cortex_m/private_bus.c cortex_m/registers.c)
pmukit_warnings(simulated_cortex_m)
target_link_libraries(simulated_cortex_m PRIVATE ${UNICORN_LIBRARY})
# Python cannot load a sanitized library, and the core must keep up with the clock in any build.
target_compile_options(simulated_cortex_m PRIVATE -O2 -fno-sanitize=all)
target_link_options(simulated_cortex_m PRIVATE -fno-sanitize=all -Wl,-Bsymbolic)
set_target_properties(simulated_cortex_m PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
