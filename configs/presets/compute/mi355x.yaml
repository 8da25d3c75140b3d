# AMD Instinct MI355X. Guessed: its efficiencies are MI300X's.
like: mi300x
# Published (data sheet): dense matrix cores, which have no TF32; compute units; the memory.
tflops: {fp32: 157.3, bf16: 2516.6, fp8: 5033.2}
multiprocessors: 256
memory: 288 GiB
memory_bandwidth: 8000 GB/s
power: 1400 W
