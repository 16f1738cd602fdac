# Gives pmukit::pmukit (static), pmukit::shared, and the compatibility libraries.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/pmukit-targets.cmake)
