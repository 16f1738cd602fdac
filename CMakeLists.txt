cmake_minimum_required(VERSION 3.16)

file(STRINGS include/pmukit/pmukit.h version_line REGEX "define PMK_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(pmukit VERSION ${version} LANGUAGES C)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(top_level ON)
else()
  set(top_level OFF)
endif()

if(NOT DEFINED PMUKIT_CHIP)
  set(PMUKIT_CHIP "" CACHE STRING "Build for firmware on this chip, such as cortex-r5")
endif()
option(PMUKIT_WERROR "Treat warnings as errors" OFF)

function(pmukit_warnings target)
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
      -Wvla -Wformat=2 $<$<BOOL:${PMUKIT_WERROR}>:-Werror>)
  endif()
endfunction()

# The sources under some folders of the project.
function(pmukit_sources variable)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

pmukit_sources(freestanding_sources src/core src/catalogue src/drivers src/routes/native)

if(PMUKIT_CHIP)
  include(cmake/firmware.cmake)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  message(FATAL_ERROR "A firmware build needs the chip: set PMUKIT_CHIP, such as to cortex-r5")
else()
  include(cmake/hosted.cmake)
endif()
