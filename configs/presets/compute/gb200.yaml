# One GPU of an NVIDIA GB200. Guessed: it has B200's processors.
like: b200
# Published (GB200 NVL72 data sheet): dense tensor cores, where fp32 is TF32; the memory.
tflops: {fp32: 1250, bf16: 2500, fp8: 5000}
memory: 186 GiB
memory_bandwidth: 8000 GB/s
power: 1200 W
matrix_efficiency: 0.585  # fitted
