# Decides COLLSIM_CUDA, and enables the language. CMake wants that done in the top directory.

include(CheckLanguage)
if(COLLSIM_CUDA OR NOT DEFINED COLLSIM_CUDA)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    # The Toolkit's installer leaves nvcc off the PATH.
    find_program(COLLSIM_NVCC nvcc PATHS /usr/local/cuda/bin)
    if(COLLSIM_NVCC)
      set(ENV{CUDACXX} ${COLLSIM_NVCC})
    endif()
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
  check_language(CUDA)

  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
    string(REGEX REPLACE ".*release ([0-9.]+).*" "\\1" nvcc_version "${nvcc_banner}")
    if(NOT nvcc_version VERSION_GREATER_EQUAL 12)
      set(no_cuda_reason "C++20 needs nvcc 12 or later")
    endif()
  else()
    set(no_cuda_reason "no working nvcc was found")
  endif()

  if(COLLSIM_CUDA AND no_cuda_reason)
    message(FATAL_ERROR "COLLSIM_CUDA is on, but ${no_cuda_reason}")
  endif()
else()
  set(no_cuda_reason "COLLSIM_CUDA is off")
endif()

# The default is not cached, so that a Toolkit installed later is picked up.
if(no_cuda_reason)
  set(COLLSIM_CUDA OFF)
  message(STATUS "Building without CUDA: ${no_cuda_reason}")
  return()
endif()
set(COLLSIM_CUDA ON)

set(CMAKE_CUDA_ARCHITECTURES OFF)  # chosen below
enable_language(CUDA)

# CMake 3.25.1 and older do not know nvcc's flag for C++20.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

# Only the PTX of compute_90 has the fp8 conversions. Newer GPUs compile that PTX themselves.
set(cuda_targets sm_90)
if(nvcc_version VERSION_GREATER_EQUAL 12.8)
  list(APPEND cuda_targets sm_100)
endif()
list(JOIN cuda_targets "," cuda_targets)
# Fused multiply-adds would give other bits than the CPU. A test reads the uncompressed PTX.
set(cuda_flags -gencode=arch=compute_80,code=sm_80
  -gencode=arch=compute_90,code=[${cuda_targets},compute_90] --fmad=false --no-compress)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags};--Werror=all-warnings>")
message(STATUS "Building with CUDA ${nvcc_version} for sm_80,${cuda_targets} and PTX")
