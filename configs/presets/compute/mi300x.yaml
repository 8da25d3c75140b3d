# AMD Instinct MI300X. Guessed: what is not here is as on A100.
like: a100
# Published (data sheet): dense matrix cores, where fp32 is TF32; compute units; the memory.
tflops: {fp32: 653.7, bf16: 1307.4, fp8: 2614.9}
multiprocessors: 304
memory: 192 GiB
memory_bandwidth: 5300 GB/s
power: 750 W
# The runs are of MI325X, which has the same processor and more power.
matrix_efficiency: 0.494  # fitted
fp8_efficiency: 1.02  # fitted
