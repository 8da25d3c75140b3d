# All but the CUDA backend, so that the tests can link it to their shim instead.
add_library(collsim_kernels_host OBJECT
  backend.cpp batch.cpp element.cpp cpu/cpu_backend.cpp cpu/loops.cpp)
target_include_directories(collsim_kernels_host PUBLIC ${PROJECT_SOURCE_DIR})
# Without traps the compiler may compute both sides of a choice, which vectorising needs.
target_compile_options(collsim_kernels_host PRIVATE -fopenmp-simd -fno-trapping-math
  $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)

add_library(collsim_kernels STATIC cuda/no_cuda.cpp)
target_link_libraries(collsim_kernels PUBLIC collsim_kernels_host)
