# NVIDIA A100 SXM 80 GB.
# Published (data sheet): dense tensor cores, where fp32 is TF32; the processors; the memory.
tflops: {fp32: 156, bf16: 312}
multiprocessors: 108
memory: 80 GiB
memory_bandwidth: 2039 GB/s
# Fitted: to the 22B and 175B runs of Korthikanti et al. (arXiv:2205.05198), table 5.
matrix_efficiency: 0.76
memory_efficiency: 0.7
# Guessed: FlashAttention (arXiv:2307.08691, 2407.08608) reaches about 3/4 of large products' rate.
attention_efficiency: 0.75
# Guessed: a kernel's start and its tail.
launch: 5 us
