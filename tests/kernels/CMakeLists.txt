# The CUDA backend on the host. It takes the place of collsim_kernels, in programs of its own.
add_library(kernels_shim STATIC shim/cuda_backend.cpp shim/cuda_runtime.cpp)
target_include_directories(kernels_shim PUBLIC shim)
target_link_libraries(kernels_shim PUBLIC collsim_kernels_host)
# As on a device, a packet is read whole from memory that holds elements.
target_compile_options(kernels_shim PRIVATE -O1 -fno-strict-aliasing)

add_library(kernels_oracle STATIC oracle.cpp)
target_link_libraries(kernels_oracle PUBLIC collsim_kernels_trial)

add_library(kernels_suite OBJECT backend_suite.cpp)
target_link_libraries(kernels_suite PUBLIC kernels_oracle GTest::gtest_main)
target_compile_options(kernels_suite PRIVATE -O0)

function(add_backend_tests name backend)
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE kernels_suite collsim_kernels_trial ${backend})
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

add_backend_tests(kernels collsim_kernels backend_test.cpp element_test.cpp trial_test.cpp)
add_backend_tests(kernels_shim kernels_shim shim/launch_test.cpp)

add_executable(kernels_shim_selfcheck ${PROJECT_SOURCE_DIR}/kernels/selfcheck/main.cpp)
target_link_libraries(kernels_shim_selfcheck PRIVATE collsim_kernels_trial kernels_shim)
add_test(NAME kernels_shim_selfcheck COMMAND kernels_shim_selfcheck 1)

if(COLLSIM_CUDA)
  target_sources(kernels_tests PRIVATE toolkit_test.cpp)
  target_include_directories(kernels_tests SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_compile_definitions(kernels_tests PRIVATE
    COLLSIM_KERNELS_LIBRARY="$<TARGET_FILE:collsim_kernels>")

  add_library(kernels_one_sum OBJECT one_sum.cu)
  target_include_directories(kernels_one_sum PRIVATE ${PROJECT_SOURCE_DIR})
  # cuobjdump is beside nvcc, or where ./dev put it.
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH toolkit)
  add_test(NAME kernels_instructions
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/count_instructions.sh $<TARGET_OBJECTS:kernels_one_sum>
      ${toolkit}:${PROJECT_BINARY_DIR}/disassembler/bin)
  set_tests_properties(kernels_instructions PROPERTIES SKIP_RETURN_CODE 77)
endif()
