# NVIDIA B200 SXM. What is not here is as on H100.
like: h100
# Published (HGX B200 data sheet): dense tensor cores, where fp32 is TF32; the memory.
tflops: {fp32: 1100, bf16: 2250, fp8: 4500}
memory: 180 GiB
memory_bandwidth: 7700 GB/s
# Published: as the device reports.
multiprocessors: 148
power: 1000 W
matrix_efficiency: 0.485  # fitted
fp8_efficiency: 1.1  # fitted
attention_efficiency: 0.871  # fitted
portable_attention_efficiency: 0.27  # guessed: FlashAttention-2 does not use its new tensor cores
