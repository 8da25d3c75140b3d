# NVIDIA H100 SXM. Guessed: what is not here is as on A100.
like: a100
# Published (data sheet): dense tensor cores, where fp32 is TF32; the processors; the memory.
tflops: {fp32: 494.7, bf16: 989.4, fp8: 1978.9}
multiprocessors: 132
memory: 80 GiB
memory_bandwidth: 3350 GB/s
power: 700 W
matrix_efficiency: 0.682  # fitted
fp8_efficiency: 1.03  # fitted
attention_efficiency: 0.7  # guessed: cuDNN's causal kernel, both passes, at about 480 TFLOP/s (arXiv:2407.08608)
portable_attention_efficiency: 0.299  # fitted
