# NVIDIA B200 SXM. Guessed: it has H100's efficiencies.
like: h100
# Published (HGX B200 data sheet): dense tensor cores, where fp32 is TF32; the memory.
tflops: {fp32: 1100, bf16: 2250, fp8: 4500}
memory: 180 GiB
memory_bandwidth: 7700 GB/s
# Published: as the device reports.
multiprocessors: 148
