# A Linux program built against an installed pmukit.
cmake_minimum_required(VERSION 3.16)
project(program C)

find_package(pmukit 1.0 REQUIRED)

add_executable(program ../first_region.c ../boards/host.c)
target_link_libraries(program PRIVATE pmukit::pmukit) # or pmukit::shared
