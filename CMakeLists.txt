cmake_minimum_required(VERSION 3.22)
project(collsim VERSION 0.1.0 LANGUAGES CXX)

option(COLLSIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED COLLSIM_CUDA)
  set(COLLSIM_CUDA OFF)
endif()

include(GNUInstallDirs)
include(cmake/settings.cmake)
include(cmake/cuda.cmake)

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Includes point one way, from the end of this list to its start.
foreach(layer topologies kernels sim configs reports api)
  add_subdirectory(${layer})
endforeach()

# Another project that fetches this one wants only the library.
if(PROJECT_IS_TOP_LEVEL)
  set(collsim_module_folder lib/collsim)
  add_subdirectory(cli)
  include(cmake/install.cmake)
endif()

if(COLLSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
