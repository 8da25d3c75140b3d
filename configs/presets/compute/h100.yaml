# NVIDIA H100 SXM. Guessed: what is not here is as on A100.
like: a100
# Published (data sheet): dense tensor cores, where fp32 is TF32; the processors; the memory.
tflops: {fp32: 494.7, bf16: 989.4, fp8: 1978.9}
multiprocessors: 132
memory: 80 GiB
memory_bandwidth: 3350 GB/s
# Fitted: to Llama 3 405B on 8,192 GPUs (arXiv:2407.21783, table 4). So it includes that run's
# power limit and its slowest GPUs.
matrix_efficiency: 0.58
