# A folder for each subsystem. In it, each test_*.c is a cmocka program and each test_*.py a pytest
# module. Both leave JUnit files in results/, which scripts/tally.py adds up.

find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
set(results ${PROJECT_BINARY_DIR}/results)

pmukit_sources(model_sources tests/models)
add_library(pmukit_models STATIC ${model_sources})
pmukit_own_target(pmukit_models)
target_include_directories(pmukit_models PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pmukit_models PUBLIC pmukit)

function(pmukit_unit_test name)
  add_executable(${name} ${ARGN})
  pmukit_own_target(${name})
  target_link_libraries(${name} PRIVATE pmukit_models pmukit_command ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "CMOCKA_MESSAGE_OUTPUT=xml;CMOCKA_XML_FILE=${results}/${name}.xml")
endfunction()

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c */test_*.py)
# These two are slower tiers, with targets of their own in the Makefile.
list(FILTER tests EXCLUDE REGEX "^(builds|renode)/")
foreach(path ${tests})
  # tests/gdb/test_names.py is called gdb_names.
  string(REGEX REPLACE "(.*)/test_(.*)\\..*" "\\1_\\2" name ${path})
  if(path MATCHES "\\.c$")
    pmukit_unit_test(${name} ${path})
  else()
    add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${PYTEST} -q -rs -p no:cacheprovider --junitxml=${results}/${name}.xml tests/${path})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900
      ENVIRONMENT "PMUKIT_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
  endif()
endforeach()

# Folders with programs of their own, such as simulators.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
