cmake_minimum_required(VERSION 3.22)
project(collsim VERSION 0.1.0 LANGUAGES CXX)

option(COLLSIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

option(COLLSIM_PYTHON "Build the Python package, in python/ of the build folder" OFF)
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

# A wheel holds only the Python package, and a project that fetches this one only the library.
if(COLLSIM_PYTHON OR SKBUILD)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(collsim_module_folder lib/collsim)
  add_subdirectory(cli)
  include(cmake/install.cmake)
endif()

if(COLLSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
