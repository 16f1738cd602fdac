# The freestanding part alone, for the chip that PMUKIT_CHIP names.

string(TOLOWER "${PMUKIT_CHIP}" chip)
string(REGEX REPLACE "[-.]" "_" chip "${chip}")
file(STRINGS ${PROJECT_SOURCE_DIR}/src/catalogue/chips.def chips REGEX "^CHIP")
list(TRANSFORM chips REPLACE "CHIP\\((.*)\\)" "\\1")
if(NOT chip IN_LIST chips)
  string(REPLACE ";" ", " chips "${chips}")
  string(REPLACE "_" "-" chips "${chips}")
  message(FATAL_ERROR "pmukit has no chip '${PMUKIT_CHIP}'. PMUKIT_CHIP takes: ${chips}")
endif()

add_library(pmukit STATIC ${freestanding_sources})
add_library(pmukit::pmukit ALIAS pmukit)
set_target_properties(pmukit PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_include_directories(pmukit
  PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(pmukit PRIVATE PMUKIT_CHIP=${chip})
if(PMUKIT_LEAN)
  # Public, since the memory macros follow it.
  target_compile_definitions(pmukit PUBLIC PMUKIT_LEAN=${PMUKIT_LEAN})
endif()
if(NOT "${PMUKIT_BASEPRI}" STREQUAL "")
  target_compile_definitions(pmukit PUBLIC PMUKIT_BASEPRI=${PMUKIT_BASEPRI})
endif()
pmukit_warnings(pmukit)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(pmukit PRIVATE -ffreestanding -ffunction-sections -fdata-sections)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/compat.cmake)
