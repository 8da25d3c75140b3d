cmake_minimum_required(VERSION 3.22)
project(collsim VERSION 0.1.0 LANGUAGES CXX)

option(COLLSIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/settings.cmake)
include(cmake/cuda.cmake)

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Includes point one way, from the end of this list to its start.
foreach(layer topologies kernels sim configs reports cli)
  add_subdirectory(${layer})
endforeach()

if(COLLSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
