# All but the CUDA backend, so that the tests can link it to their shim instead.
add_library(collsim_kernels_host OBJECT
  backend.cpp batch.cpp element.cpp cpu/cpu_backend.cpp cpu/loops.cpp)
target_include_directories(collsim_kernels_host PUBLIC ${PROJECT_SOURCE_DIR})
# Without traps the compiler may compute both sides of a choice, which vectorising needs.
target_compile_options(collsim_kernels_host PRIVATE -fopenmp-simd -fno-trapping-math -fno-math-errno
  $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)

add_library(collsim_kernels STATIC)
target_link_libraries(collsim_kernels PUBLIC collsim_kernels_host)

# Whoever links this also links a backend: collsim_kernels, or the tests' shim.
add_library(collsim_kernels_trial STATIC selfcheck/trial.cpp)
target_include_directories(collsim_kernels_trial PUBLIC ${PROJECT_SOURCE_DIR})

if(COLLSIM_CUDA)
  target_sources(collsim_kernels PRIVATE cuda/cuda_backend.cu)

  add_executable(kernels_selfcheck selfcheck/main.cpp)
  target_include_directories(kernels_selfcheck SYSTEM PRIVATE
    ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(kernels_selfcheck PRIVATE collsim_kernels_trial collsim_kernels)
else()
  target_sources(collsim_kernels PRIVATE cuda/no_cuda.cpp)
endif()
