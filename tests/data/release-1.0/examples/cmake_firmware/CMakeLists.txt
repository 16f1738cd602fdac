# A firmware project that fetches pmukit. Configure it with
#   cmake -B build --toolchain cortex-r5.cmake -DPMUKIT_URL=<where your copy of pmukit is>
cmake_minimum_required(VERSION 3.21)
project(firmware C ASM)

include(FetchContent)
set(PMUKIT_CHIP cortex-r5)
FetchContent_Declare(pmukit GIT_REPOSITORY ${PMUKIT_URL} GIT_TAG main)
FetchContent_MakeAvailable(pmukit)

set(examples ${pmukit_SOURCE_DIR}/examples)
add_executable(firmware.elf
  ${examples}/first_region.c ${examples}/boards/start_arm.S ${examples}/boards/semihosting.c)
target_link_libraries(firmware.elf PRIVATE pmukit::pmukit gcc)
target_link_options(firmware.elf PRIVATE -nostdlib -Wl,--gc-sections
  -Wl,--defsym=ram_start=0 -T ${examples}/boards/ram.ld)
