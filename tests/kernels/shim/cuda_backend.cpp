// The CUDA backend, compiled as C++ against the cuda_runtime.h beside this file.
#include "kernels/cuda/cuda_backend.cu"
