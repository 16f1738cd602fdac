# The library and the command for a POSIX host.

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
set(CMAKE_C_VISIBILITY_PRESET hidden)

option(PMUKIT_COMMAND "Build the pmukit command" ${top_level})
option(PMUKIT_TESTS "Build the tests" OFF)
option(PMUKIT_FUZZERS "Build the fuzzers" OFF)

include(${CMAKE_CURRENT_LIST_DIR}/features.cmake)

# What the project's own targets compile with.
add_library(pmukit_internal INTERFACE)
target_include_directories(pmukit_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(pmukit_internal INTERFACE
  _GNU_SOURCE _FILE_OFFSET_BITS=64 ${feature_definitions})
# Assertions are checked in every build that is tested, whatever its type.
target_compile_options(pmukit_internal INTERFACE $<$<BOOL:${PMUKIT_TESTS}>:-UNDEBUG>)

function(pmukit_own_target target)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:pmukit_internal>)
  pmukit_warnings(${target})
endfunction()

# The event tables hold thousands of pointers, which take 100 KiB less to load when packed. Some
# linkers pack them for a loader that cannot unpack them, so a trial program must run.
function(pmukit_pack_relocations target)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  include(CheckCSourceRuns)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_LINK_OPTIONS -Wl,--fatal-warnings,-z,pack-relative-relocs)
  check_c_source_runs("int n; int *volatile p = &n; int main(void) { return p != &n; }"
    PMUKIT_PACKS_RELOCATIONS)
  if(PMUKIT_PACKS_RELOCATIONS)
    target_link_options(${target} PRIVATE -Wl,-z,pack-relative-relocs)
  endif()
endfunction()

pmukit_sources(hosted_sources src/hosted src/os/lib)
if(PMUKIT_LINUX)
  pmukit_sources(linux_sources src/targets/linux/lib)
endif()

find_package(Threads REQUIRED)
add_library(pmukit_objects OBJECT ${freestanding_sources} ${hosted_sources} ${linux_sources})
pmukit_own_target(pmukit_objects)
target_compile_options(pmukit_objects PRIVATE -ffunction-sections -fdata-sections)

add_library(pmukit STATIC $<TARGET_OBJECTS:pmukit_objects>)
add_library(pmukit::pmukit ALIAS pmukit)
target_include_directories(pmukit PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(pmukit PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

if(PMUKIT_COMMAND)
  # These serve the command alone, so the library needs none of their dependencies.
  pmukit_sources(command_sources cli src/util src/os src/image src/events src/results src/targets
    src/profile src/ring src/trace src/measure src/registers src/offline src/listing src/doctor)
  list(FILTER command_sources EXCLUDE REGEX "/src/(targets/linux|os)/lib/|/qemu/plugin/|/cli/main\\.c$")
  if(NOT PMUKIT_LINUX)
    list(FILTER command_sources EXCLUDE REGEX "/src/targets/linux/sampling/")
  endif()
  add_library(pmukit_command STATIC ${command_sources})
  pmukit_own_target(pmukit_command)
  include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
  pmukit_embed(pmukit_command page_style src/results/pages/page.css)
  pmukit_embed(pmukit_command page_script src/results/pages/page.js)
  pmukit_embed(pmukit_command report_style src/results/pages/report.css)
  pmukit_embed(pmukit_command comparison_style src/results/pages/comparison.css)
  pmukit_embed(pmukit_command profile_style src/profile/page.css)
  pmukit_embed(pmukit_command profile_script src/profile/page.js)
  pmukit_embed(pmukit_command trace_style src/trace/page.css)
  pmukit_embed(pmukit_command trace_script src/trace/page.js)
  pmukit_embed(pmukit_command top_snippet cli/top/snippet.py)
  target_include_directories(pmukit_command PUBLIC ${PROJECT_SOURCE_DIR})
  find_package(Iconv REQUIRED) # part of the C library on Linux, but not on macOS
  target_link_libraries(pmukit_command PUBLIC pmukit ${feature_libraries} Iconv::Iconv m)

  add_executable(pmukit_cli cli/main.c)
  pmukit_own_target(pmukit_cli)
  target_link_libraries(pmukit_cli PRIVATE pmukit_command)
  set_target_properties(pmukit_cli PROPERTIES OUTPUT_NAME pmukit)
  pmukit_pack_relocations(pmukit_cli)
  include(${CMAKE_CURRENT_LIST_DIR}/qemu_plugin.cmake)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/install.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/compat.cmake)

if(PMUKIT_FUZZERS)
  include(${CMAKE_CURRENT_LIST_DIR}/fuzz.cmake)
endif()

if(PMUKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
