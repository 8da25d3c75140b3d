# A project outside collsim's tree. With -DCOLLSIM_GIT=URL it fetches collsim, and otherwise finds it.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(COLLSIM_GIT)
  include(FetchContent)
  FetchContent_Declare(collsim GIT_REPOSITORY ${COLLSIM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(collsim)
else()
  find_package(collsim 0.1 REQUIRED)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE collsim::collsim)
